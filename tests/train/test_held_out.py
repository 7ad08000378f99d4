from dataclasses import replace

import numpy as np
import pytest

from leafcam.inference.classifier import Classifier
from leafcam.inference.decision import decide
from leafcam.inference.evidence import gather
from leafcam_train.base.metrics import headline
from leafcam_train.data.dataset import read_dataset
from leafcam_train.pipeline.backgrounds import Backgrounds
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.held_out import HeldOut
from leafcam_train.pipeline.lessons import prepare_lesson
from leafcam_train.pipeline.model_folder import load_model
from leafcam_train.pipeline.recipes import RECIPES
from leafcam_train.pipeline.stages import tune
from leafcam_train.pipeline.training import _calibrated


def scored(photos):
    corpus = Corpus(photos, RECIPES["lite"], 0, None)
    lessons = [prepare_lesson(corpus, task) for task in corpus.tasks]
    learners = [tune(corpus, lesson) for lesson in lessons]
    backgrounds = Backgrounds(corpus, None, [])
    held_out = HeldOut(corpus, lessons, learners, backgrounds)
    return corpus, held_out, _calibrated(corpus, lessons, learners, backgrounds, held_out)


def test_labels_that_mean_nothing_score_no_better_than_chance(lite):
    photos = [photo for photo in read_dataset([lite.photos]).photos if photo.label[0] == "Tomato"]
    order = np.random.default_rng(0).permutation(len(photos))
    corpus, held_out, model = scored([replace(photos[at], label=("ab"[n // 20],)) for n, at in enumerate(order)])
    fitted = model.plant_stage.voter.predict(
        np.array([model.plant_stage.project(each) for each in corpus.gallery_source.features[:, 0]])
    )
    assert (fitted == corpus.tasks[0].targets).mean() > 0.95
    scores = headline(held_out.answers(model), held_out.truths, model)["plant"]
    assert scores["of"] == 40 and scores["value"] < 0.7
    # Nor is a photo its own neighbour.
    own = [
        model.gallery.familiarity(point, plant)
        for point, plant in zip(model.gallery.points, model.gallery.plants, strict=True)
    ]
    assert np.mean([reading.familiarity for reading in held_out.readings]) < np.mean(own) - 0.05


def test_training_reads_a_photo_as_the_device_does(lite):
    trained = load_model(lite.model)
    model, corpus = trained.model, Corpus(read_dataset([lite.photos]).photos, RECIPES["lite"], 0, None)
    device = Classifier(model, trained.load_extractors())
    for index in range(0, 120, 13):
        features = {"mobilenet": corpus.gallery_source.features[index, 0]}
        reading = corpus.read(
            index, model.gallery, model.background, lambda plant, each=features: model.stage_for(plant).votes(each.get)
        )
        ours, theirs = decide(model, gather(model, [reading])), device.identify(corpus.photos[index].path)
        assert (ours.label, ours.rule, ours.confidence) == (
            theirs.label,
            theirs.rule,
            pytest.approx(theirs.confidence, abs=0.01),
        )
