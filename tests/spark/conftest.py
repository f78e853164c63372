import pytest

from attitude_core.spark.session import spark_session


@pytest.fixture(scope="session")
def spark():
    with spark_session("tests", "local[2]") as session:
        yield session
