from pathlib import Path

import numpy as np

from helpers import leafcam
from leafcam import Identifier
from leafcam.bundle.archive import read_bundle
from leafcam_train.features.learned import FIT, STOP, UNSEEN, assign_roles
from leafcam_train.pipeline.model_folder import load_model


def test_the_papers_structure(paper):
    bundle = read_bundle(paper.bundle)
    assert [(len(stage.classes), stage.extractors) for stage in bundle.model.stages] == [
        (12, ("inception", "deep-cnn-0")),
        (15, ("vgg", "deep-cnn-1")),
    ]
    assert {network.scheme for network in bundle.networks.values()} == {"int8"}
    for network in Identifier(paper.bundle).extractors.values():
        assert np.float32 not in {tensor["dtype"] for tensor in network.interpreter.get_tensor_details()}


def test_both_stages_learn(paper):
    lines = leafcam("identify", paper.test, "--model", paper.bundle, "--json").lines
    pairs = [(line["best"], list(Path(line["photo"]).relative_to(paper.test).parts[:-1])) for line in lines]
    assert np.mean([best[0] == truth[0] for best, truth in pairs]) > 0.8
    assert np.mean([best == truth for best, truth in pairs if truth[0] == "Piper"]) > 0.4


def test_the_second_stage_runs_only_for_its_plant(paper):
    identifier = Identifier(paper.bundle)

    def started():
        return {name for name, network in identifier.extractors.items() if "interpreter" in vars(network)}

    assert identifier.identify(next(paper.photos.glob("plant 2/*"))).best == ("plant 2",)
    assert started() == {"inception", "deep-cnn-0"}
    assert identifier.identify(next(paper.photos.glob("Piper/*/*"))).best[0] == "Piper"
    assert started() == set(identifier.extractors)


def test_the_deep_cnns_were_trained_and_are_scored_on_unseen_photos(paper):
    trained = load_model(paper.model)
    for weights in trained.learned_weights.values():
        assert weights[-1].shape == (2048,)
        assert all(np.abs(bias).max() > 1e-3 for bias in weights[1::2])  # They start at zero.
    assert trained.model.training.held_out["plant"]["of"] <= 0.4 * trained.model.training.photos


def test_roles_keep_groups_whole():
    groups = np.repeat(np.arange(10), 2)
    assert assign_roles(np.zeros(20, int), groups).tolist() == [FIT] * 10 + [STOP] * 2 + [UNSEEN] * 8
