"""What abbreviations and symbols stand for."""

import re


def _table(text: str) -> dict[str, list[str]]:
    """From `short=reading/reading, ...`."""
    pairs = (item.strip().split("=", 1) for item in text.split(","))
    return {short: readings.split("/") for short, readings in pairs}


MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
ABBREVIATIONS = _table(
    """mr=mister, mrs=missus, ms=ms, messrs=messrs, mme=madame, mlle=mademoiselle, dr=doctor/drive,
    st=saint/street, prof=professor, rev=reverend, hon=honorable, fr=father, jr=junior,
    sr=senior/sister, esq=esquire, gen=general, col=colonel, capt=captain, lt=lieutenant,
    lieut=lieutenant, sgt=sergeant, cpl=corporal, maj=major, adm=admiral, gov=governor,
    sen=senator, pres=president, mt=mount, ft=feet/foot/fort, ave=avenue, blvd=boulevard, rd=road,
    hwy=highway, sq=square, co=company/county, corp=corporation, inc=incorporated, ltd=limited,
    bros=brothers, dept=department, govt=government, univ=university, assn=association,
    approx=approximately, misc=miscellaneous, etc=et cetera, vs=versus, viz=namely, cf=compare,
    e.g=for example, i.e=that is, vol=volume, pp=pages, ch=chapter, feb=february, apr=april,
    aug=august, sep=september, sept=september, oct=october, nov=november, dec=december,
    tues=tuesday, thurs=thursday, fri=friday, lb=pound/pounds, lbs=pounds, oz=ounce/ounces"""
)
# These are words or letters too, except beside a number.
BEFORE_NUMBER = _table(
    """no=number, nos=numbers, p=page, fig=figure, art=article, sec=section, ca=circa, c=circa,
    v=version/verse, jan=january, mar=march, jun=june, jul=july, apt=apartment"""
)
UNITS = _table(
    """km=kilometer, m=meter/million/minute, cm=centimeter, mm=millimeter, mi=mile, yd=yard,
    kg=kilogram/kilo, g=gram, mg=milligram, l=liter, ml=milliliter, h=hour, hr=hour, hrs=hour,
    min=minute, mins=minute, sec=second, ms=millisecond, k=thousand, bn=billion, p=pence,
    kb=kilobyte, mb=megabyte, gb=gigabyte, tb=terabyte, hz=hertz, khz=kilohertz, mhz=megahertz,
    ghz=gigahertz, db=decibel, v=volt, w=watt, kw=kilowatt, mph=miles per hour/miles an hour,
    km/h=kilometers per hour/kilometers an hour, m/s=meters per second, x=times/by,
    jan=january, mar=march, jun=june, jul=july, usd=dollar, eur=euro, gbp=pound"""
)
CURRENCIES = {  # one, several, and hundredths
    "$": ("dollar", "dollars", "cents"),
    "£": ("pound", "pounds", "pence"),
    "€": ("euro", "euros", "cents"),
    "¥": ("yen", "yen", "sen"),
    "₹": ("rupee", "rupees", "paise"),
    "¢": ("cent", "cents", ""),
}
SYMBOLS = {
    **_table("&=and, %=percent, +=plus, @=at, ×=times/by, ÷=divided by, §=section, °=degrees"),
    **{"=": ["equals", "is"], "#": ["number", "sharp"], "−": ["minus"], "±": ["plus or minus"]},
    **{sign: [names[1], names[0]] for sign, names in CURRENCIES.items()},
}
INITIALS = re.compile(r"(?:[a-z]|ph)(?:\.[a-z])+\.?")


def keeps_period(key: str) -> bool:
    return key[:-1] in ABBREVIATIONS or bool(INITIALS.fullmatch(key))
