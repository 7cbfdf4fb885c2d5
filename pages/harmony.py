"""The Harmony page: word2vec on beats of music, the paper's experiments, and analysis."""

from musiclib.harmony.settings import PAPER_CITATION
from musiclib.ui import widgets
from musiclib.ui.harmony.comparison import show_comparison
from musiclib.ui.harmony.experiments import show_analogy, show_chords, show_keys
from musiclib.ui.harmony.explorer import show_map
from musiclib.ui.harmony.follow import show_analysis
from musiclib.ui.harmony.link import HarmonyLink, choose_vectors
from musiclib.ui.harmony.replacement import show_replacement
from musiclib.ui.harmony.training import show_training
from musiclib.ui.page import open_page, problems

EXPERIMENTS = {
    "Map": show_map,
    "Chords": show_chords,
    "Keys": show_keys,
    "Analogy": show_analogy,
    "Replace": show_replacement,
}
ANALYSES = {"Follow a piece": show_analysis, "Compare": show_comparison}

link = open_page(
    "Chords as words",
    "Music is cut into one-beat slices, and word2vec gives each a vector from the company it "
    f"keeps, without seeing its notes, as in the paper by {PAPER_CITATION}. Click a chord to hear "
    "it, or open a tab to analyse a piece.",
    HarmonyLink,
)

with widgets.open_tab(link.view), problems():
    view = link.view.value
    if view in ANALYSES:
        ANALYSES[view](link)
    elif view == "Train":
        show_training(choose_vectors(link), link)
    elif subject := choose_vectors(link):
        EXPERIMENTS[view](subject, link)
