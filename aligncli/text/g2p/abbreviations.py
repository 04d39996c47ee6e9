"""The commonest abbreviations of a few languages, which their rules would spell out."""

_TABLES = {
    "de": "dr.=Doktor, nr.=Nummer, z.b.=zum Beispiel, bzw.=beziehungsweise, usw.=und so weiter, "
    "ca.=circa, d.h.=das heißt, u.a.=unter anderem, st.=Sankt, prof.=Professor, mio.=Millionen",
    "fil": "ng=nang, mga=manga",
    "fr": "m.=monsieur, mm.=messieurs, mlle=mademoiselle, av.=avant, apr.=après, st=saint, "
    "ste=sainte, env.=environ",
    "it": "sig.=signor, dott.=dottor, prof.=professor, ecc.=eccetera",
    "nl": "dhr.=de heer, mevr.=mevrouw, bijv.=bijvoorbeeld, o.a.=onder andere, enz.=enzovoort",
    "pt": "sr.=senhor, sra.=senhora, dra.=doutora, prof.=professor, séc.=século",
    "ru": "г.=года/году/город, гг.=годов/годах, т.д.=так далее, т.е.=то есть, ул.=улица",
}
ABBREVIATIONS = {
    language: {key: said.split("/") for key, said in (x.split("=") for x in table.split(", "))}
    for language, table in _TABLES.items()
}
