import itertools
import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from helpers import leaf, leafcam
from leafcam import LeafcamError
from leafcam_train.taxonomy.appearance import cleaned
from leafcam_train.taxonomy.characters import read_characters
from leafcam_train.taxonomy.relief import relieff
from leafcam_train.taxonomy.trees import Species, Tree, agreement

# Tables 2 and 4 of "Transfer Learning Approach to Seed Taxonomy: A Wild Plant Case Study": a digit for each character.
BRASSICACEAE = {
    "Sisymbrium irio": "31121",
    "Sisymbrium orientale": "21121",
    "Eremobium aegyptiacum": "33111",
    "Matthiola longipetala": "11121",
    "Matthiola incana": "14321",
    "Farsetia aegyptia": "11312",
    "Lobularia maritima": "11311",
    "Diplotaxis harra": "33121",
    "Brassica tournefortii": "12222",
    "Brassica juncea": "42222",
    "Brassica nigra": "12222",
    "Eruca sativa": "22322",
    "Erucaria hispanica": "21121",
    "Cakile maritima": "12421",
    "Cakile arabica": "11111",
    "Zilla spinosa": "11121",
    "Enarthrocarpus lyratus": "42122",
    "Raphanus raphanistrum": "12321",
    "Raphanus sativus": "12322",
    "Moricandia nitens": "11121",
    "Coronopus didymus": "31522",
    "Capsella bursa-pastoris": "11122",
}
APOCYNACEAE = {
    "Acokanthera spectabilis": "1111213334",
    "Carissa spinarum": "1223221334",
    "Thevetia peruviana": "2311134334",
    "Vinca rosea": "3211223334",
    "Alstonia scholaris": "1224222122",
    "Nerium oleander": "1421223123",
    "Mascarenhasia elastica": "1221212111",
    "Leptadenia arborea": "1222244211",
    "Leptadenia pyrotechnica": "1522242211",
    "Calotropis procera": "1422252211",
    "Cynanchum acutum": "1222244211",
    "Solenostemma argel": "1213241211",
    "Asclepias curassavica": "1121244211",
    "Cryptostegia grandiflora": "1221244211",
}


def as_in_the_paper(matrix, path):
    rows = [("#", *matrix), *((str(n), *states) for n, states in enumerate(zip(*matrix.values(), strict=True), 1))]
    path.write_text("\n".join(map("\t".join, rows)))
    return path


def path_lengths(newick):
    """Between each pair of species, read back without the code that wrote it."""
    lengths, stack = {}, []
    for name, closing, length in re.findall(r"(?:'((?:[^']|'')*)'|(\)))(?::([-+.e\d]+))?", newick):
        depths = {name.replace("''", "'"): 0}
        if closing:
            first, second = stack.pop(), stack.pop()
            lengths |= {frozenset((a, b)): first[a] + second[b] for a in first for b in second}
            depths = first | second
        stack.append({each: depth + float(length or 0) for each, depth in depths.items()})
    return lengths


@pytest.mark.parametrize("matrix", [BRASSICACEAE, APOCYNACEAE])
def test_the_papers_tables_give_complete_linkage_trees(matrix, tmp_path):
    leafcam("taxonomy", "--characters", as_in_the_paper(matrix, tmp_path / "t.csv"), "-o", tmp_path)
    lengths = path_lengths((tmp_path / "characters.nwk").read_text())
    points = {name: np.array(list(states), float) for name, states in matrix.items()}
    distances = {
        frozenset(pair): np.linalg.norm(points[pair[0]] - points[pair[1]]) for pair in itertools.combinations(points, 2)
    }
    assert lengths.keys() == distances.keys()
    for pair, length in lengths.items():
        # Two species meet at the distance of the farthest pair in the smallest cluster that holds both.
        cluster = {name for other, each in lengths.items() if each < length + 1e-4 and other & pair for name in other}
        assert length == pytest.approx(max(each for other, each in distances.items() if other <= cluster), abs=1e-4)


def test_the_seeds_without_a_coma_stand_apart(tmp_path):
    table = as_in_the_paper(APOCYNACEAE, tmp_path / "t.csv")
    assert "likeness, not descent" in leafcam("taxonomy", "--characters", table, "-o", tmp_path, "--clusters", 2).out
    results = json.loads((tmp_path / "taxonomy.json").read_text())["characters"]
    assert results["clusters"] == [list(APOCYNACEAE)[:4], list(APOCYNACEAE)[4:]]
    assert results["k_means"][0] == {"clusters": 1, "unexplained": pytest.approx(1), "silhouette": None}
    assert Image.open(tmp_path / "characters-elbow.png").width > 500


@pytest.mark.parametrize(
    "text",
    [
        "species,length,margin\nA a,1.5,Winged\nB,2,winged \nC,?,smooth\n",
        "\ufeffsep=;\r\nSeeds of 2024;;\r\n;;\r\n"
        "Species;length;margin\r\nA a;1,5;winged\r\nB;2;winged\r\nC;;smooth\r\n;;\r\n",
        "Table 1, seeds\nCharacter\tA\u00a0a\tB\tC\n"
        "length\t1,5\t2\tNA\nmargin\twinged\twinged\tsmooth\nMeasured in May\n",
        ',"taxon","length","margin",\n,"A a","1.5","winged",\n,B, 2, winged,\n,C,-,smooth,',
        "No.,length,species,margin,Notes\n1,1.5,A a,winged.,seen\n2,2,B,winged,\n3,,C,smooth,\n,3.5,Total,,\n",
        "#,A a,B,C\r1,1.5,2,\r2,winged,winged,smooth\r",
    ],
)
def test_a_table_is_read_as_spreadsheets_save_it(text, tmp_path):
    (tmp_path / "t.csv").write_bytes(text.encode())
    species = read_characters(tmp_path / "t.csv")
    assert species.names == ["A a", "B", "C"]
    half = 0.5**0.5
    np.testing.assert_allclose(species.points, [[1.5, 0, half], [2, 0, half], [np.nan, half, 0]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no table"),
        (b"x,size,hue\nA,1,2\nB,2,1\n", "run down or across"),
        (b"species,size\nA,1\na ,2\n", "lists 'a' 2 times"),
        (b"species,size\nA,1\nB,1/2\n", "B has '1/2'"),
        (b"species,size\nA,#REF!\nB,big\n", "A has '#ref!'"),
        (b'species,size\nA,"1,2"\nB,1\n', "two ways"),
        (b"species;size\nA;1.200\nB;1\n", "two ways"),
        (b"species,size,hue\nA,1,2\n,2,1\n", "no name"),
        (b"species,size,hue\nA,1,2\nB,2\nC,1,1\n", "line 3: fewer cells"),
        (b"species,size\nA,1\nB,2,3\n", "line 3: more cells"),
        (b"species,size\nA\xe9,1\nB,2\n", "not UTF-8"),
        (b"species,size,hue\nA,1,?\nB,?,1\n", "known for both A and B"),
    ],
)
def test_an_unclear_table_gets_its_cause(content, cause, tmp_path):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(LeafcamError, match=cause):
        Tree(read_characters(tmp_path / "t.csv"))


def test_one_photo_of_each_species_is_enough_and_meets_the_table(tmp_path):
    names = {"betel": 0, "Rao's betel & co": 0, "tomato": 2, "टमाटर": 2}
    (tmp_path / "photos").mkdir()
    for seed, (name, style) in enumerate(names.items()):
        leaf(style, seed).save(tmp_path / "photos" / f"{name}.png")
    rows = [f"{name.upper()},{style},{n / 10}" for n, (name, style) in enumerate(names.items())]
    (tmp_path / "t.csv").write_text("\n".join([",teeth,size", *rows, "fern,9,9"]), encoding="utf-8")
    options = ("--characters", tmp_path / "t.csv", "--backbone", "mobilenet", "--relieff", 300)
    assert "without photos: fern" in leafcam("taxonomy", tmp_path / "photos", "-o", tmp_path, *options).err
    scores = json.loads((tmp_path / "taxonomy.json").read_text())["agreement"]
    assert (scores["adjusted_rand"], scores["matched_f1"]) == (1, 1) and scores["cophenetic_correlation"] > 0.7
    assert set().union(*path_lengths((tmp_path / "photos.nwk").read_text(encoding="utf-8"))) == set(names)
    drawing = ElementTree.parse(tmp_path / "photos-dendrogram.svg")
    assert set(names) <= {each.text for each in drawing.findall("{*}text")} and len(drawing.findall("{*}image")) == 4


def test_agreement_matches_clusters_whatever_their_numbers():
    photos, characters = (
        Tree(Species("abcde", np.array(each, float)[:, None])) for each in ([9, 0, 1, 0, 1], [0, 1, 9, 9, 8])
    )
    scores = agreement(photos, characters, 2)
    assert scores["matched_accuracy"] == 0.8
    assert scores["matched_f1"] == pytest.approx((2 / 3 + 6 / 7) / 2)
    assert scores["adjusted_rand"] == pytest.approx(3 / 13)


def test_relieff_finds_features_that_matter_only_together():
    X = np.random.default_rng(0).random((300, 6))
    merit = relieff(X, ((X[:, 1] > 0.5) ^ (X[:, 4] > 0.5)).astype(int))
    assert set(np.argsort(merit)[-2:]) == {1, 4}


def test_the_ground_and_a_shadow_at_its_edge_are_taken_away():
    shadowed = leaf()
    shadowed.paste((20, 20, 20), (0, 226, 25, 256))
    view = np.asarray(cleaned(shadowed, 64))
    assert view[[0, -1]].min() > 240 and view.max(axis=2).min() > 60
