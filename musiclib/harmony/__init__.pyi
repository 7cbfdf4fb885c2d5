from .analysis.analyse import HarmonicAnalysis as HarmonicAnalysis
from .analysis.analyse import analyse_harmony as analyse_harmony
from .engraving import Label as Label
from .engraving import chord_labels as chord_labels
from .engraving import engrave_labelled as engrave_labelled
from .numerals import chord_in_key as chord_in_key
