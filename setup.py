from pathlib import Path

from setuptools import find_packages, setup

# libs/attitude_core/extras.py tells the user which of these to install.
MLFLOW = ["mlflow>=3.9"]
ACCURATE = ["safetensors>=0.4.3", "torch>=2.13", "transformers>=5"]
TRAIN = [*MLFLOW, *ACCURATE, "gensim>=4.4", "matplotlib>=3.8.4", "scikit-learn>=1.4.2", "scipy>=1.13"]
TRAIN += ["onnx>=1.19.1", "onnx-ir>=1.2", "onnxscript>=0.7.2"]  # `optimize` fails on much older ones, and old torch
RESEARCH = [*TRAIN, "flaml>=2.3.3", "lightgbm>=4.6", "plotly>=6"]
# FLAML imports it. Linux's default build carries CUDA libraries.
RESEARCH += ["xgboost-cpu>=2.1.4; sys_platform == 'linux'", "xgboost>=2.1.4; sys_platform != 'linux'"]
LABELLING = [*TRAIN, "crowd-kit>=1.4"]
DEVELOPMENT = "build hypothesis import-linter mypy playwright psutil pytest ruff types-PyYAML".split()

setup(
    name="attitudes",
    version="0.1.0",
    description="Who is for or against whom in Russian news, with the sentence that shows it",
    long_description=Path("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.11",
    package_dir={"": "libs"},
    packages=find_packages("libs"),
    package_data={"attitude_core": ["py.typed", "data/*", "data/*/*", "report/assets/*"]},
    entry_points={"console_scripts": ["attitudes = attitude_core.cli:main"]},
    # Ranges stay wide here; constraints.txt pins the versions that are tested.
    install_requires=[
        "babel>=2.16",
        "botocore>=1.36",  # for the conditional write on S3, which Arrow lacks
        "charset-normalizer>=3.4",
        "DAWG2>=0.9",
        "duckdb>=1.2",
        "feedparser>=6.0.11",
        "google-auth[requests]>=2.23.1",  # and for that on GCS
        "markdown-it-py>=3",
        "natasha==1.6.0",  # for its files: the shipped model is trained on these word vectors
        "networkx>=3.2",
        "numpy>=2",
        "onnxruntime>=1.24.1",
        "openpyxl>=3.1",
        "orjson>=3.9",
        "pandas>=2.2.2,<3",
        "pyarrow>=21",
        "pydantic>=2.10",
        "pymorphy3>=2.0.3",
        "pyspark>=4.1",
        "pyyaml>=6",
        "razdel>=0.5",
        "threadpoolctl>=3.5",
        "trafilatura>=2",
        "typer>=0.19",
        "XlsxWriter>=3.1",
        "xxhash>=3",
    ],
    extras_require={
        "mlflow": MLFLOW,
        "accurate": ACCURATE,
        "train": TRAIN,
        "research": RESEARCH,
        "labelling": LABELLING,
        "dev": RESEARCH + LABELLING + DEVELOPMENT,
    },
)
