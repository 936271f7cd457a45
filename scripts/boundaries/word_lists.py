"""Lists the words that layouts put into sentences. Abbreviations lack their final stop."""

_split = str.split

TITLES = _split("""
    Mr Mrs Ms Dr Prof Rev Fr Sr Gen Col Maj Capt Cmdr Adm Lt Sgt Cpl Pvt Det Insp Supt Sen Rep Gov
    Pres Hon Amb Atty Asst Messrs Mme Mlle St Mt Ft
""")
AFTER_NAME = _split("""
    Inc Ltd Co Corp Bros Jr Sr Esq St Ave Blvd Rd Ln Hwy Sq Dept Univ Assn Inst Ph.D M.D Calif
    Mass Fla Ill Tex Pa N.Y D.C L.L.C S.A
""")
STREETS = _split("St St St Ave Rd Blvd Dr Ct Pl")
BODIES = _split("""
    Dept Univ Assn Assoc Inst Govt Div Comm Soc Acad Natl Intl Sec Dir Min Bur Coll
""")
UNITS = _split("""
    lb lbs oz ft in yd yds mi sq gal qt pt tsp tbsp min mins sec secs hr hrs mo mos yr yrs wk wks
    kg km cm mm ml doz pcs pp deg mph a.m p.m a.m p.m A.M P.M B.C A.D
""")
BEFORE_NUMBER = _split("""
    No Nos no Fig Figs fig Eq Eqs Vol vol p pp Ch ch Chap Sec sec Sect Art art para Ref Tab Ex Apt
    Ste Rm Rte ext Tel ver v approx ca c est max min avg Rs Op Jan Feb Mar Apr Jun Jul Aug Sep
    Sept Oct Nov Dec Mon Tue Tues Wed Thu Thurs Fri Sat Sun
""")
LINKS = _split("e.g i.e cf viz vs v esp incl excl a.k.a approx resp")
PLACES = _split("U.S U.K U.N E.U U.S.A L.A")
SAYING = _split("""
    said said said asked asked asked replied answered shouted cried whispered muttered demanded
    exclaimed yelled called added wondered inquired enquired screamed snapped murmured gasped
    insisted repeated continued begged pleaded growled roared sighed protested urged warned
    ordered barked hissed stammered mumbled queried retorted responded thought wrote interrupted
    suggested groaned shrieked bellowed declared announced explained sobbed teased ventured says
    asks
""")
MANNER = _split("""
    again softly quietly angrily sharply loudly nervously suddenly eagerly him her me
""")
ROLES = _split("""
    man woman boy girl teacher doctor captain nurse officer waiter clerk mother father sister
    brother friend manager judge child guard coach neighbour stranger reporter
""")
LABELLED = _split("plan vitamin option grade type appendix gate size group Exhibit")
SMALL_WORDS = _split("a an the of in on at to for and or but by with as from")
