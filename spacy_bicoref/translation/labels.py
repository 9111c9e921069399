"""The dependency label of spaCy's English pipelines that is nearest to each Chinese one."""

ENGLISH_LABELS = {
    chinese: english
    for english, labels in {
        "nsubj": "nsubj nmod:topic nsubj:xsubj",
        "nsubjpass": "nsubjpass",
        "dobj": "dobj nmod:range",
        "compound": "compound:nn name appos nmod nmod:assmod",
        "poss": "nmod:poss",
        "amod": "amod amod:ordmod",
        "advmod": "advmod advmod:dvp etc",
        "prep": "nmod:prep advmod:loc",
        "advcl": "advcl:loc",
        "npadvmod": "nmod:tmod",
        "aux": "aux:modal aux:asp aux:ba aux:prtmod",
        "prt": "advmod:rcomp compound:vc",
        "relcl": "acl",
        "parataxis": "parataxis:prnmod",
        "intj": "discourse",
        "nummod": "nummod mark:clf",
    }.items()
    for chinese in labels.split()
} | {label: label for label in ("ROOT", "punct", "conj", "cc", "ccomp", "xcomp", "det", "neg", "mark", "auxpass")}
