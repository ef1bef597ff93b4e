import pytest

from support.environment import BUILD, tool
from support.oracles import output_of


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("installed")
    # Naming the one component spares the install_manifest.txt of a real installation.
    options = "--component", "Unspecified", "--prefix", folder / "first"
    output_of(tool("cmake"), "--install", BUILD, *options)
    return (folder / "first").rename(folder / "moved")
