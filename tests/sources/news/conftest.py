import pytest

from attitude_core.sources.news import ReadOptions, list_files, read_file


@pytest.fixture(scope="session")
def stream(tmp_path_factory):
    """Saves the content under a name and starts reading it."""
    folder = tmp_path_factory.mktemp("news")

    def start(name, content, **options):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        [file] = list_files([str(path)])
        return read_file(file, ReadOptions(**options))

    return start


@pytest.fixture(scope="session")
def read(stream):
    return lambda name, content, **options: list(stream(name, content, **options))
