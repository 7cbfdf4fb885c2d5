"""The Harmony page: word2vec on beats of music, the paper's experiments, and analysis."""

from musiclib.ui import widgets
from musiclib.ui.harmony.comparison import show_comparison
from musiclib.ui.harmony.experiments import show_analogy, show_chords, show_keys
from musiclib.ui.harmony.explorer import show_map
from musiclib.ui.harmony.follow import show_analysis
from musiclib.ui.harmony.link import HarmonyLink
from musiclib.ui.harmony.replacement import show_replacement
from musiclib.ui.harmony.training import show_training
from musiclib.ui.page import open_page, problems

VIEWS = {
    "Map": show_map,
    "Follow a piece": show_analysis,
    "Compare": show_comparison,
    "Chords": show_chords,
    "Keys": show_keys,
    "Analogy": show_analogy,
    "Replace": show_replacement,
    "Train": show_training,
}

link = open_page(
    "Chords as words",
    "word2vec places each chord by the company it keeps, without seeing its notes.",
    HarmonyLink,
)

with widgets.open_tab(link.view), problems():
    VIEWS[link.view.value](link)
