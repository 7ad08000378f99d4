"""The countries that wireless-regdb 2026.09 lacks."""

WITHOUT_RULES = frozenset(
    """
    AG AO AQ AX BI BJ BQ BV CC CD CG CK CM CV CW DJ EH ER FJ FK GA GG GM GN GQ GS GW HM IO IQ JE KG KI KM LA
    LR LY MG ML MM MS MZ NC NE NF NR NU PN PS SB SC SD SH SJ SL SO SS ST SZ TF TJ TK TL TM TO TV UM VG ZM
    """.split()  # noqa: SIM905
)
