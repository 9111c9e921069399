"""English pronouns, titles, and the nouns whose gender, number or animacy is certain."""

from typing import Literal, NamedTuple


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Pronoun(NamedTuple):
    person: int
    gender: Literal["male", "female", "neuter", "unknown"]
    number: Literal["singular", "plural", "unknown"]
    animacy: Literal["animate", "inanimate", "unknown"]


PRONOUNS = {
    form: pronoun
    for forms, pronoun in {
        "i me my mine myself": Pronoun(1, "unknown", "singular", "animate"),
        "we us our ours ourselves 's ’s": Pronoun(1, "unknown", "plural", "animate"),
        "you your yours ya ye": Pronoun(2, "unknown", "unknown", "animate"),
        "yourself thou thee thy thine thyself": Pronoun(2, "unknown", "singular", "animate"),
        "yourselves": Pronoun(2, "unknown", "plural", "animate"),
        "he him his himself": Pronoun(3, "male", "singular", "animate"),
        "she her hers herself": Pronoun(3, "female", "singular", "animate"),
        "it its itself": Pronoun(3, "neuter", "singular", "inanimate"),
        "they them their theirs themselves 'em": Pronoun(3, "unknown", "plural", "unknown"),
        "oneself one's": Pronoun(3, "unknown", "singular", "animate"),
        "this that here there": Pronoun(0, "neuter", "singular", "inanimate"),
        "these those": Pronoun(0, "unknown", "plural", "unknown"),
    }.items()
    for form in forms.split()
}
DEMONSTRATIVES = word_set("this that these those")

MALE_TITLES = word_set("mr mister sir lord king prince duke father brother uncle master emperor pope monsieur")
FEMALE_TITLES = word_set("mrs ms miss madam madame lady dame queen princess duchess mother sister aunt auntie empress")
TITLES = (
    MALE_TITLES
    | FEMALE_TITLES
    | word_set(
        """dr doctor prof professor president senator sen judge justice captain capt colonel col gen governor gov
        mayor minister prime secretary chancellor rep rev reverend officer director chairman teacher manager"""
    )
)
MALE_NOUNS = MALE_TITLES | word_set(
    """man boy gentleman guy lad fellow husband son dad daddy papa grandfather grandpa grandson nephew boyfriend
    bridegroom groom widower monk waiter businessman policeman spokesman salesman fisherman craftsman stepfather
    stepson father-in-law son-in-law brother-in-law fiance eunuch male schoolboy patriarch nobleman"""
)
FEMALE_NOUNS = FEMALE_TITLES | word_set(
    """woman girl wife daughter mom mum mommy mama grandmother grandma granny granddaughter niece girlfriend bride
    widow nun waitress actress hostess mistress goddess heroine maid maiden businesswoman policewoman spokeswoman
    chairwoman stepmother stepdaughter mother-in-law daughter-in-law sister-in-law fiancee concubine female
    schoolgirl landlady housewife witch stewardess nanny proprietress dowager"""
)
PERSON_NOUNS = word_set(
    """person people child baby kid infant parent adult human individual student pupil customer client user member
    citizen resident villager worker employee staff colleague classmate friend neighbor neighbour guest visitor
    passenger patient victim consumer reader voter tourist youth police personnel folk everyone everybody someone
    somebody anyone anybody nobody relative couple owner buyer seller plaintiff defendant applicant tenant enemy
    opponent partner official expert researcher author leader boss candidate driver player fan undergraduate
    rival ally bishop spouse colonel umpire heir guard slave american arab jew"""
)
# The statistics could take these for people.
THING_NOUNS = word_set(
    """hand head face eye heart body voice mind life name hair arm leg foot mouth smile death career work family
    team group government company army party crowd audience word story speech letter dream home house country nation
    knee shoulder wrist forehead disagreement pant receiver luster tiger"""
)
PLURAL_NOUNS = word_set("people police personnel cattle folk")
# The counts of these romanised surnames tell nothing about whoever bears them.
CHINESE_SURNAMES = word_set(
    """wang li zhang liu chen yang huang zhao wu zhou xu sun ma zhu hu guo he gao lin luo zheng liang xie song tang
    han feng deng cao peng zeng xiao tian dong yuan pan yu jiang cai du ye cheng su wei lu ding ren shen yao cui
    zhong tan fan jin shi liao jia xia fu fang bai zou meng xiong qin qiu yin xue yan duan lei hou tao gu mao
    hao gong shao wan qian dai mo kong xiang chang wen kang lao ouyang sima zhuge"""
)

IRREGULAR_PLURALS = {
    "person": "people",
    "child": "children",
    "foot": "feet",
    "tooth": "teeth",
    "mouse": "mice",
    "goose": "geese",
    "wife": "wives",
    "knife": "knives",
    "life": "lives",
    "leaf": "leaves",
    "wolf": "wolves",
    "thief": "thieves",
    "shelf": "shelves",
    "hero": "heroes",
    "potato": "potatoes",
    "tomato": "tomatoes",
    "human": "humans",
    "German": "Germans",
}
UNCHANGED_PLURALS = PLURAL_NOUNS | word_set(
    "sheep fish deer aircraft staff data information equipment news series species children men women money water"
)
