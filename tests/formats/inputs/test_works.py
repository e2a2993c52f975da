import pytest

from samehand.formats.inputs.corpus import list_corpus


def works(storage, write, names):
    listing = list_corpus(storage, write({f"{name}.txt": "text" for name in names}))
    return {entry.work for entry in listing.entries if entry.author == "ash"}, listing.notes


@pytest.mark.parametrize("layout", ["ash_{}", "ash/{}"])
@pytest.mark.parametrize(
    "parts",
    [
        ["harbour_ch01", "harbour_ch02", "harbour_ch10"],
        ["harbour-chapter-1", "Harbour Chapter 2"],
        ["harbour_ch1_the_storm", "harbour_ch2_the_calm"],
        ["HarbourCh01", "HarbourCh02"],
        ["harbour.ch1", "harbour.ch2"],
        ["harbour_part1", "harbour_pt2"],
        ["harbour (Part One)", "harbour (Part Two)"],
        ["harbour_first_part", "harbour_2nd_part"],
        ["harbour_vol1_1891", "harbour_vol2_1892"],
        ["harbour_vol_i", "harbour_volIV", "harbour_Vol. 3"],
        ["harbour_I", "harbour_II"],
        ["harbour_act1_scene1", "harbour_act2scene3", "harbour_Act_V"],
        ["harbour_book1_ch1", "harbour_book2_ch1"],
        ["harbour_1of2", "harbour_2_of_2"],
        ["harbour_Band1", "harbour_Teil_2", "harbour_tome3", "harbour_глава4", "harbour第五章"],
        ["harbour", "harbour_ch1", "harbour_epilogue"],
        ["ch01_harbour", "ch02_harbour"],
        ["chapter1", "chapter2"],
    ],
    ids=lambda parts: parts[0],
)
def test_the_parts_of_a_title_are_one_work(storage, write, layout, parts):
    names = [layout.format(part) for part in [*parts, "orchard_ch01", "orchard_ch02"]]
    found, notes = works(storage, write, [*names, layout.replace("ash", "elm").format("x")])
    assert len(found) == 2
    assert all(part in " ".join(notes) for part in parts)


def test_a_folder_of_chapters_is_one_work_on_both_sides_of_a_split(storage, write):
    names = ["train/ash/harbour/ch1", "test/ash/harbour/ch2", "test/elm/harbour/ch3"]
    assert works(storage, write, names)[0] == {"ash/harbour"}


@pytest.mark.parametrize(
    "titles",
    [
        ["march01x", "march02x"],
        ["essay1", "essay2"],
        ["book1", "book2"],
        ["act_1832", "act_1867"],
        ["harbour_ch1", "orchard_ch1"],
        ["the_part_i_played", "the_party"],
        ["report_v1", "partial"],
    ],
)
def test_other_titles_stay_apart_without_a_note(storage, write, titles):
    found, notes = works(storage, write, [*(f"ash/{title}" for title in titles), "elm/x"])
    assert (len(found), notes) == (2, [])


@pytest.mark.parametrize("names", ["ash_harbour_{}", "ash/harbour_{}", "ash/harbour/{}"])
def test_bare_numbers_get_a_warning(storage, write, names):
    other = "elm/x" if "/" in names else "elm_x"
    found, notes = works(storage, write, [names.format("01"), names.format("02"), other])
    assert len(found) == 2
    assert "count as separate works" in notes[0] and notes[0].endswith("harbour")


def test_a_table_s_paths_and_ids_are_joined_but_its_works_stand(storage, write):
    root = write(
        {
            "paths.csv": "author,path\nash,t/sea_ch1.txt\nash,t/sea_ch2.txt",
            "ids.csv": "author,id,text\nash,sea_ch1,x\nash,sea_ch2,y",
            "works.csv": "author,work,text\nash,sea_ch1,x\nash,sea_ch2,y",
        }
    )
    paths, ids, named = (list_corpus(storage, f"{root}/{n}.csv") for n in ("paths", "ids", "works"))
    assert {entry.work for entry in paths.entries} == {"ash/t/sea"}
    assert {entry.work for entry in ids.entries} == {"ash/sea"}
    assert {entry.work for entry in named.entries} == {"ash/sea_ch1", "ash/sea_ch2"}
    assert "seem to be in parts" in named.notes[0]


def test_every_file_that_is_left_out_is_named(storage, write):
    images = [f"ash/a_picture_with_a_long_name_{n}.png" for n in range(30)]
    root = write(dict.fromkeys(["ash/x.txt", "elm/y.txt", "elm/licence.txt", *images], "text"))
    (note,) = list_corpus(storage, root).notes
    assert all(name in note for name in [*images, "elm/licence.txt"])


def test_a_document_that_the_manifest_omits_is_named(storage, write):
    root = write({"m.csv": "author,path\nash,a.txt", "a.txt": "one", "b.txt": "two"})
    assert list_corpus(storage, root).notes == ["1 file(s) left out, not being listed: b.txt"]
