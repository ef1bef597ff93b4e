"""Tests of perfmill fdo and of the drop-ins for AutoFDO."""
