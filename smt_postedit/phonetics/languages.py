"""Language codes, and the spelling rules that each one uses."""

from functools import cache

from smt_postedit.text.errors import InputError

_RULES = """
af afr-Latn  am amh-Ethi  ar ara-Arab  az aze-Latn  bn ben-Beng  bs hrv-Latn  ca cat-Latn  cs ces-Latn  cy cym-Latn
de deu-Latn  eo epo-Latn  es spa-Latn  et est-Latn  fa fas-Arab  fi fin-Latn  fil tgl-Latn  fr fra-Latn  fy fry-Latn
ga gle-Latn  gl glg-Latn  ha hau-Latn  hi hin-Deva  hr hrv-Latn  hu hun-Latn  id ind-Latn  it ita-Latn  jv jav-Latn
ka kat-Geor  kk kaz-Cyrl  kn kan-Knda  ko kor-Hang  ky kir-Cyrl  lg lug-Latn  lt lit-Latn  lv lav-Latn  mi mri-Latn
ml mal-Mlym  mr mar-Deva  ms msa-Latn  mt mlt-Latn  nb nno-Latn  ne npi-Deva  nl nld-Latn  nn nno-Latn  no nno-Latn
oc oci-Latn  om orm-Latn  or ori-Orya  pa pan-Guru  pl pol-Latn  pt por-Latn  ro ron-Latn  ru rus-Cyrl  rw kin-Latn
si sin-Sinh  sl slv-Latn  sn sna-Latn  so som-Latn  sq sqi-Latn  sr srp-Cyrl  sv swe-Latn  sw swa-Latn  ta tam-Taml
te tel-Telu  tg tgk-Cyrl  ti tir-Ethi  tk tuk-Latn  tl tgl-Latn  tr tur-Latn  ug uig-Arab  uk ukr-Cyrl  ur urd-Arab
uz uzb-Latn  vi vie-Latn  xh xho-Latn  yo yor-Latn  zu zul-Latn
"""
EPITRAN_RULES = dict(zip(_RULES.split()[::2], _RULES.split()[1::2], strict=True))


@cache
def language_code(lang: str) -> str:
    """The bare code of a language tag: en for en-US, EN or eng."""
    code = lang.lower().replace("_", "-").partition("-")[0]
    if code == "en" or code in EPITRAN_RULES:
        return code
    import langcodes

    if not langcodes.tag_is_valid(code):
        raise InputError(f"{lang!r} is not a language code. Give an ISO 639 code, such as en, ro or no.")
    return langcodes.Language.get(code).language or "und"
