"""Lets pytest explain failed assertions in the support modules too."""

import pytest

pytest.register_assert_rewrite("support")
