"""The classifiers of the grid. All but WUT-RF keep their libraries' default settings."""

from typing import Any

from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from xgboost import XGBClassifier

from leafcam.base.arrays import Floats, Integers
from leafcam_train.learners.fusion import PcaFusion
from leafcam_train.learners.wutrf import WutRandomForest
from leafcam_train.pipeline.recipes import DISCRIMINANT_SEARCH

COMPONENTS = 512


def fit_classifier(name: str, X: Floats, y: Integers, groups: Integers, seed: int) -> Any:
    if name == "wut-rf":
        return WutRandomForest(DISCRIMINANT_SEARCH, random_state=seed).fit(X, y, groups)
    fusion = PcaFusion(COMPONENTS)  # Plain standardising would blow up the units that hardly ever fire.
    steps = {
        "softmax": (fusion, LogisticRegression(max_iter=1000)),
        "linear-svm": (fusion, SVC(kernel="linear")),
        "rbf-svm": (fusion, SVC()),
        "rf": (RandomForestClassifier(random_state=seed, n_jobs=-1),),
        "xgboost": (PcaFusion(), XGBClassifier(random_state=seed)),  # On more it takes many times as long.
    }
    return make_pipeline(*steps[name]).fit(X, y)
