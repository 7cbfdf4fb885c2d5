"""The names of scores whose sources file them under a number, an abbreviation or a wrong name."""

import csv
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from musiclib.corpus.catalogue import Entry

# By catalogue number (Lesure's, as DCML uses it): a collection, if any, and its pieces in order.
_DEBUSSY = {
    9: ("", "Danse bohémienne"),
    66: ("Deux arabesques", "Première arabesque; Deuxième arabesque"),
    69: ("", "Tarentelle styrienne"),
    71: ("", "Valse romantique"),
    75: ("Suite bergamasque", "Prélude; Menuet; Clair de lune; Passepied"),
    87: (
        "Images oubliées",
        "Lent; Souvenir du Louvre; Quelques aspects de Nous n’irons plus au bois",
    ),
    95: ("Pour le piano", "Prélude; Sarabande; Toccata"),
    99: ("", "D’un cahier d’esquisses"),
    100: ("Estampes", "Pagodes; La soirée dans Grenade; Jardins sous la pluie"),
    106: ("", "L’isle joyeuse"),
    108: ("", "Morceau de concours"),
    110: ("Images, Book 1", "Reflets dans l’eau; Hommage à Rameau; Mouvement"),
    111: (
        "Images, Book 2",
        "Cloches à travers les feuilles; Et la lune descend sur le temple qui fut; Poissons d’or",
    ),
    113: (
        "Children’s Corner",
        "Doctor Gradus ad Parnassum; Jimbo’s Lullaby; Serenade for the Doll; The Snow is Dancing; "
        "The Little Shepherd; Golliwogg’s Cakewalk",
    ),
    114: ("", "Le petit nègre"),
    115: ("", "Hommage à Haydn"),
    117: (
        "Préludes, Book 1",
        "Danseuses de Delphes; Voiles; Le vent dans la plaine; Les sons et les parfums tournent "
        "dans l’air du soir; Les collines d’Anacapri; Des pas sur la neige; Ce qu’a vu le vent "
        "d’ouest; La fille aux cheveux de lin; La sérénade interrompue; La cathédrale engloutie; "
        "La danse de Puck; Minstrels",
    ),
    121: ("", "La plus que lente"),
    123: (
        "Préludes, Book 2",
        "Brouillards; Feuilles mortes; La puerta del vino; Les fées sont d’exquises danseuses; "
        "Bruyères; Général Lavine; La terrasse des audiences du clair de lune; Ondine; "
        "Hommage à S. Pickwick; Canope; Les tierces alternées; Feux d’artifice",
    ),
    132: ("", "Berceuse héroïque"),
    133: ("", "Page d’album"),
    136: (
        "Études",
        "Pour les cinq doigts; Pour les tierces; Pour les quartes; Pour les sixtes; Pour les "
        "octaves; Pour les huit doigts; Pour les degrés chromatiques; Pour les agréments; Pour les "
        "notes répétées; Pour les sonorités opposées; Pour les arpèges composés; Pour les accords",
    ),
}
_CYCLES = {
    "Kinderszenen": "Von fremden Ländern und Menschen; Kuriose Geschichte; Hasche-Mann; Bittendes "
    "Kind; Glückes genug; Wichtige Begebenheit; Träumerei; Am Kamin; Ritter vom Steckenpferd; Fast "
    "zu ernst; Fürchtenmachen; Kind im Einschlummern; Der Dichter spricht",
    "The Seasons": "January: At the Fireside; February: Carnival; March: Song of the Lark; April: "
    "Snowdrop; May: White Nights; June: Barcarolle; July: Song of the Reaper; August: Harvest; "
    "September: The Hunt; October: Autumn Song; November: Troika; December: Christmas",
}

# ASAP's folder names, as a pattern and the title that it stands for. Each is applied in turn.
_ASAP_TITLES = (
    (r"^Piano Sonatas, (\d{3})-", r"Piano Sonata D. \1, movement "),
    (r"^(Piano|Keyboard) Sonatas, (\d+)-", r"\1 Sonata No. \2, movement "),
    (r"movement 3 4", "movements 3 and 4"),
    (r"^Sonata (\d), (\d)\w\w", r"Piano Sonata No. \1, movement \2"),
    (r"^Sonatas, ", "Piano Sonata No. "),
    (r"^(Polonaise|Scherzo)s, ", r"\1, Op. "),
    (r"^Ballades, ", "Ballade No. "),
    (r"^Concert Etude S145, ", "Concert Etude, S. 145 No. "),
    (r"^Transcendental Etudes, ", "Transcendental Etudes No. "),
    (r"^Fantasie 475", "Fantasie K. 475"),
    (r"^Images Book 1, 1 .*", "Reflets dans l’eau (Images, Book 1, no. 1)"),
    (r" (?:Op\. |op\.?)(\d+)( D\.899)?, ", r",\2 Op. \1 No. "),
    (r" ((no (\w+ )?)?(repeat|trio))$", r" (\1)"),
)

# Two anthologies are filed under their editors. Their files name these composers, in order.
_ANTHOLOGIES = {
    "Boulton, Harold": "Barnby, Joseph; Cellier, Alfred; Corder, Frederick; Cowen, Frederic Hymen; "
    "Lloyd, Charles Harford; Mackenzie, Alexander; MacCunn, Hamish; Parry, Hubert; Somervell, "
    "Arthur; Stanford, Charles Villiers; Thomas, Arthur Goring; Wood, Charles",
    "Parratt, Walter": "Mackenzie, Alexander; Stanford, Charles Villiers; Davies, Walford; Bridge, "
    "Frederick; Martin, George Clement; Parry, Hubert; Goodhart, Arthur Murray; Wood, Charles; "
    "Somervell, Arthur; Elgar, Edward; Lloyd, Charles Harford; Stainer, John; Parratt, Walter",
}

# Files that hold another song than their path says, by the words that are sung in them.
_TRUE_TITLES = {"083c7ccf": "Altdeutsches Frühlingslied, second copy (6 Gesänge, Op.86, no. 6)"}
# This one is, byte for byte, Zemlinsky's "Liebe Schwalbe", which has its own entry.
MISFILED = "Obradors,_Fernando/Canciones_Clásicas_Españolas,_Vol.1/1_La_mi_sola,_Laureola/"


def renamed(entry: Entry) -> Entry:
    """The entry with its true composer, its usual title and its other names."""
    composer, other_names = entry.composer, []
    number = re.search(r"\((?:12 New|Choral) Songs.*, no\. (\d+)\)", entry.title)
    if composer in _ANTHOLOGIES and number:
        other_names.append(f"edited by {composer}")
        composer = _ANTHOLOGIES[composer].split("; ")[int(number[1]) - 1]
    entry = replace(entry, composer=composer, title=_TRUE_TITLES.get(entry.id) or _title(entry))
    other_names += [names for pattern, names in _other_names() if re.search(pattern, entry.label)]
    return replace(entry, other_names="; ".join(other_names))


def _title(entry: Entry) -> str:
    title = entry.title
    if entry.source == "asap":
        for pattern, replacement in _ASAP_TITLES:
            title = re.sub(pattern, replacement, title)
    elif entry.source == "dcml" and (found := re.search(r"\(L\. (\d+)-?(\d*)\)", title)):
        lesure, number = int(found[1]), int(found[2] or 1)
        if lesure in _DEBUSSY:
            collection, pieces = _DEBUSSY[lesure]
            place = f"{collection}, L. {lesure}, no. {number}" if collection else f"L. {lesure}"
            title = f"{pieces.split('; ')[number - 1]} ({place})"
    elif entry.source == "dcml" and (pieces := _CYCLES.get(title.split(",")[0], "")):
        title = f"{pieces.split('; ')[int(title.split()[-1]) - 1]} ({title})"
    return title


@cache
def _other_names() -> list[list[str]]:
    """Nicknames, translations and numbers, each after a pattern for the labels that it fits."""
    with Path(__file__).with_name("catalogue_names.tsv").open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t"))[1:]
