"""These are the names of countries and of some countries' states, in lower case."""


def _names(text: str) -> frozenset[str]:
    return frozenset(name.replace("_", " ") for name in text.split())


COUNTRIES = _names(
    """afghanistan albania algeria andorra angola antigua_and_barbuda argentina armenia australia
    austria azerbaijan bahamas bahrain bangladesh barbados belarus belgium belize benin bhutan
    bolivia bosnia bosnia_and_herzegovina botswana brazil britain brunei bulgaria burkina_faso
    burma burundi cambodia cameroon canada chad chile china colombia congo costa_rica croatia cuba
    cyprus czechia denmark djibouti ecuador egypt el_salvador england eritrea estonia eswatini
    ethiopia fiji finland france gabon gambia georgia germany ghana greece grenada guatemala guinea
    guyana haiti honduras hungary iceland india indonesia iran iraq ireland israel italy jamaica
    japan jordan kazakhstan kenya korea kosovo kuwait kyrgyzstan laos latvia lebanon lesotho
    liberia libya liechtenstein lithuania luxembourg madagascar malawi malaysia maldives mali malta
    mauritania mauritius mexico moldova monaco mongolia montenegro morocco mozambique myanmar
    namibia nepal netherlands new_zealand nicaragua niger nigeria north_korea north_macedonia
    northern_ireland norway oman pakistan panama papua_new_guinea paraguay peru philippines poland
    portugal qatar romania russia rwanda samoa saudi_arabia scotland senegal serbia sierra_leone
    singapore slovakia slovenia somalia south_africa south_korea south_sudan spain sri_lanka sudan
    suriname sweden switzerland syria taiwan tajikistan tanzania thailand togo tonga
    trinidad_and_tobago tunisia turkey turkmenistan uganda uk u.k. ukraine united_kingdom
    united_states uruguay us u.s. usa uzbekistan venezuela vietnam wales yemen zambia zimbabwe"""
)
STATES = _names(
    """alabama alaska arizona arkansas california colorado connecticut delaware florida hawaii
    idaho illinois indiana iowa kansas kentucky louisiana maine maryland massachusetts michigan
    minnesota mississippi missouri montana nebraska nevada new_hampshire new_jersey new_mexico
    new_york north_carolina north_dakota ohio oklahoma oregon pennsylvania rhode_island
    south_carolina south_dakota tennessee texas utah vermont virginia washington west_virginia
    wisconsin wyoming ala. ariz. ark. calif. colo. conn. d.c. del. fla. ga. ill. ind. ky. la. mass.
    md. mich. minn. mo. n.c. n.j. n.y. okla. ore. pa. tenn. va. wash. wis. alberta british_columbia
    manitoba nova_scotia ontario quebec saskatchewan new_south_wales queensland tasmania"""
)
