"""The order of training: from labelled photos to everything that a model folder holds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from leafcam.base.arrays import Mask
from leafcam.base.labels import Label
from leafcam.model import Model
from leafcam.model.training import Count, Suspect, Training
from leafcam_train.background.choosing import choose_others
from leafcam_train.base.cores import one_thread_each
from leafcam_train.base.metrics import headline, refusal_curve
from leafcam_train.data.dataset import LabelledPhoto, kinds_of
from leafcam_train.features.learned import DeepCnnFeatures
from leafcam_train.features.pretrained import BackboneFeatures
from leafcam_train.learners import Learner
from leafcam_train.pipeline.backgrounds import Backgrounds
from leafcam_train.pipeline.collection import Collection
from leafcam_train.pipeline.corpus import Corpus
from leafcam_train.pipeline.held_out import HeldOut
from leafcam_train.pipeline.lessons import Lesson, prepare_lesson
from leafcam_train.pipeline.memory import Memory
from leafcam_train.pipeline.model_folder import Trained, TrainedOn
from leafcam_train.pipeline.recipe_kinds import Recipe
from leafcam_train.pipeline.samples import Sample, check_photos, range_photos
from leafcam_train.pipeline.stages import as_stage, refit_without, tune
from leafcam_train.pipeline.strangers import Confidences, left_out_readings
from leafcam_train.pipeline.summary import describe_training, disputed, model_id, recipe_licences
from leafcam_train.pipeline.thresholds import doubt_from, frame_thresholds, passing, refused_share, set_thresholds


@one_thread_each()
def train(
    photos: Sequence[LabelledPhoto],
    recipe: Recipe,
    seed: int = 0,
    weights_folder: Path | None = None,
    others: Sequence[LabelledPhoto] = (),
    taxa: Mapping[Label, str] | None = None,
    memory: Memory | None = None,
) -> Trained:
    """`others` are the user's own photos of plants to refuse. `memory` has the features of those with no file."""
    collection = Collection(photos)
    corpus = Corpus(collection.studied, recipe, seed, weights_folder, memory.recall if memory else None)
    lessons = [prepare_lesson(corpus, task) for task in corpus.tasks]
    learners = [tune(corpus, lesson) for lesson in lessons]
    chosen = choose_others(corpus.plant_sources[0], corpus.photos, corpus.groups, others, taxa or {})
    backgrounds = Backgrounds(corpus, chosen, others)
    held_out = HeldOut(corpus, lessons, learners, backgrounds)
    model = _calibrated(corpus, lessons, learners, backgrounds, held_out)

    answers = held_out.answers(model)
    doubtful = disputed(corpus.select(held_out.indices), answers)
    suspects = tuple(Suspect(photo.name, photo.label, answer.best, answer.confidence) for photo, answer in doubtful)
    licences = [*(recipe_licences(corpus, bool(chosen and any(chosen.sources)))), *(memory.licences if memory else ())]
    licences = list(dict.fromkeys(licences))
    groups = collection.groups(corpus.groups)
    training = replace(
        model.training,
        photos=len(photos),
        groups=len(set(groups)),
        counts=tuple(Count(*each) for each in Counter(photo.label for photo in photos).items()),
        held_out=headline(answers, held_out.truths, model),
        suspects=suspects,
        licences=licences,
    )
    fitted = collection.fitted_to_all(lessons, learners, groups)
    model = model.with_stages(list(map(as_stage, fitted, lessons, (stage.calibration for stage in model.stages))))
    seen = np.concatenate([corpus.plant_sources[0].seen, collection.unstudied_digests()])
    model = replace(model, seen=seen if len(seen) else None)
    model = replace(model, id=model_id(model), training=training, taxa=taxa or {}, teaching=backgrounds.teaching())

    rng = np.random.default_rng(seed)
    checked = check_photos(corpus, rng)
    sources = [source for lesson in lessons for source in lesson.sources]
    return Trained(
        model=model,
        twin=_twin(model, corpus, lessons, learners, backgrounds, checked),
        learned_weights={each.name: each.weights for each in sources if isinstance(each, DeepCnnFeatures)},
        backbones={
            each.name: TrainedOn.of(each.backbone, weights_folder)
            for each in sources
            if isinstance(each, BackboneFeatures)
        },
        weights_folder=weights_folder.resolve() if weights_folder else None,
        check_photos=[Sample.of(photo) for photo in corpus.select(np.flatnonzero(checked)) if photo.has_file],
        range_photos=[Sample.of(photo) for photo in corpus.select(range_photos(corpus, checked, rng))],
        memory=Memory.of(corpus, photos, groups, others, licences),
        suspect_photos=[Sample.of(photo) for photo, _ in doubtful],
    )


def _calibrated(
    corpus: Corpus, lessons: Sequence[Lesson], learners: Sequence[Learner], backgrounds: Backgrounds, held_out: HeldOut
) -> Model:
    first, *seconds = map(as_stage, learners, lessons, map(held_out.calibration, corpus.tasks))
    kind_stages = {task.title: stage for task, stage in zip(corpus.tasks[1:], seconds, strict=True)}
    sole_kinds = {plant: kinds[0] for plant, kinds in kinds_of(corpus.photos).items() if len(kinds) == 1}
    known, others, left_out = (
        Confidences.of(readings, first.calibration)
        for readings in (
            held_out.readings,
            held_out.others,
            left_out_readings(corpus, lessons[0], learners[0], backgrounds),
        )
    )
    background = backgrounds.fit()
    background = background and replace(background, doubt=doubt_from(known, others, left_out))
    others, left_out = others.doubted(background), left_out.doubted(background)

    limits = frame_thresholds(
        [photo.inspection.quality for photo in corpus.photos], known.familiarity, left_out.familiarity, bool(background)
    )
    draft = Model(
        "",
        first,
        kind_stages,
        sole_kinds,
        corpus.gallery,
        limits,
        Training(),
        background=background,
    )
    model = set_thresholds(draft, held_out, others, left_out)
    training = replace(
        describe_training(corpus, learners),
        strangers_refused=refused_share(left_out, model.thresholds),
        others=len(backgrounds.others or ()),
        others_refused=refused_share(others, model.thresholds),
        refusal_curve=refusal_curve(*(passing(each, limits).tolist() for each in (known.doubted(background), others))),
    )
    return replace(model, training=training)


def _twin(
    model: Model,
    corpus: Corpus,
    lessons: Sequence[Lesson],
    learners: Sequence[Learner],
    backgrounds: Backgrounds,
    checked: Mask,
) -> Model:
    """The model learns from every photo, so `convert` checks a twin that was fitted without some."""
    stages = [
        as_stage(refit_without(learner, lesson, checked), lesson, stage.calibration)
        for learner, lesson, stage in zip(learners, lessons, model.stages, strict=True)
    ]
    background = backgrounds.fit(~checked)
    background = background and model.background and replace(background, doubt=model.background.doubt)
    return replace(model.with_stages(stages), gallery=corpus.gallery_source.fit(~checked), background=background)
