"""Random, well-typed expressions. A form names the kinds of its operands in braces, and `;` parts the forms."""

import random
import re
from collections import defaultdict

from tests.differential.tables import COLUMNS

LITERALS = {
    "int": "0; 1; 2; 3; 7; -1; -3; 127; 255; 256; -129; 65535; 2147483647; -2147483648",
    "unsigned": "toUInt64(1); 9223372036854775808; 18446744073709551615",
    "small": "1; 2; 3; 5",
    "offset": "-2; -1; 1; 2; 4",
    "bool": "1; 0; true",
    "float": "0.5; -2.25; 1e3; 0.",
    "decimal": "toDecimal32('1.50', 2); toDecimal64('-0.125', 3); toDecimal128('3', 1)",
    "string": "''; 'a'; 'ab'; 'b'; 'A'; '10'; 'é'",
    "needle": "'a'; 'b'; 'ab'; ','; 'é'",
    "pattern": "'%a%'; 'a%'; '%b'; '_'; 'a_c'; '%'; '%a%c'; '50\\\\%'",
    "regex": "'(a)'; '^a.'; '[0-9]+'; '(a|b)c?$'; '(\\\\w)\\\\W'",
    "key": "'a'; 'b'; 'c'",
    "date": "toDate('2024-02-29'); toDate('2023-12-31')",
    "time": "toDateTime('2024-03-31 01:30:00'); toDateTime('2024-02-28 00:00:00')",
    "day_text": "'2024-02-29'; '2024-01-01'; '2024-03-31'",
    "time_text": "'2024-02-28 00:00:00'; '2024-03-31 12:00:00'",
    "day_unit": "DAY; WEEK; MONTH; QUARTER; YEAR",
    "time_unit": "SECOND; MINUTE; HOUR",
    "unit_name": "'day'; 'week'; 'month'; 'year'; 'hour'; 'minute'",
    "zone": "'UTC'; 'Europe/Berlin'; 'America/New_York'; 'Asia/Kathmandu'",
    "compare": "=; !=; <; <=; >; >=",
    "ints": "[1, 2]; [3, -1, 3]",
    "strings": "['a', 'b']; ['']",
}
FORMS = {
    "int": """({int} + {int}); ({int} - {int}); ({int} * {small}); intDiv({int}, {small}); ({int} % {small});
        intDivOrZero({small}, {int}); bitAnd({int}, {int}); bitXor({int}, {int}); toInt32({int}); toUInt8({int});
        toInt64({unsigned}); toInt32OrZero({string}); toInt16OrNull({string}); sign({float}); toInt64({decimal});
        toInt32(length({string})); toInt32(position({string}, {needle})); toInt32(length({ints})); {ints}[{offset}];
        toInt32(indexOf({ints}, {int})); {map}[{key}]; toYear({day}); toMonth({day}); toDayOfWeek({day});
        toDayOfYear({day}); toYYYYMMDD({day}); toISOWeek({day}); toHour({moment}); toMinute({moment});
        dateDiff({unit_name}, {day}, {day}); toUnixTimestamp({time}); toUnixTimestamp64Milli({time64});
        toInt8({enum}); toUInt32({ip}); JSONExtractInt({json}, {key}); arraySum({ints}); arrayMax({ints});
        arrayCount(x -> x > {int}, {ints}); round({int}, -1); least({int}, {int}); greatest({int}, {int});
        nullIf({int}, {int}); toInt32(lengthUTF8({string})); (-{int}); ({bool} + {bool})""",
    "unsigned": "cityHash64({string}); sipHash64({string}, {int}); toUInt64({int}); intHash64({int}); ({unsigned} + 1)",
    "bool": """({int} {compare} {int}); ({int} {compare} {unsigned}); ({float} {compare} {float});
        ({int} {compare} {float}); ({decimal} {compare} {decimal}); ({decimal} {compare} {small});
        ({string} {compare} {string}); ({day} {compare} {day_text}); ({moment} {compare} {time_text});
        ({day} {compare} {day}); ({enum} {compare} 'mid'); ({uuid} {compare} {uuid}); ({fixed} {compare} 'ab');
        ({ip} {compare} toIPv4('192.0.2.1')); ({ints} {compare} {ints}); (({int}, {string}) {compare} (1, 'a'));
        ({bool} AND {bool}); ({bool} OR {bool}); (NOT {bool}); xor({bool}, {bool}); ({int} BETWEEN -1 AND {small});
        ({int} IN (0, 1, 255, -3)); ({int} NOT IN (2, 3)); ({string} IN ('a', '', 'b')); ({enum} IN ('low', 'high'));
        ({day} IN ({day_text}, {day_text})); ({string} LIKE {pattern}); ({string} NOT LIKE {pattern});
        ({string} ILIKE {pattern}); match({string}, {regex}); startsWith({string}, {needle}); empty({string});
        endsWith({string}, {string}); ({any} IS NULL); ({any} IS NOT NULL); isNaN({float}); has({ints}, {int});
        has({strings}, {string}); hasAny({ints}, {ints}); arrayExists(x -> x = {int}, {ints}); notEmpty({strings});
        mapContains({map}, {key}); JSONHas({json}, {key}); isValidJSON({json})""",
    "float": """({float} + {float}); ({float} - {int}); ({float} * {small}); ({int} / {small}); ({float} / {float});
        abs({float}); floor({float}); round({float}); ceil({float}, 1); toFloat64({int}); toFloat64({decimal});
        sqrt({float}); toFloat64OrNull({string}); JSONExtractFloat({json}, {key}); arrayAvg({ints})""",
    "decimal": """({decimal} + {decimal}); ({decimal} - {small}); ({decimal} * {small}); ({decimal} / {small});
        (-{decimal}); abs({decimal}); round({decimal}, 1); floor({decimal}); toDecimal128({decimal}, 3);
        (toDecimal128({decimal}, 2) * {decimal}); greatest({decimal}, {decimal})""",
    "string": """concat({string}, {string}); ({string} || {any}); upper({string}); lowerUTF8({string});
        substring({string}, {offset}, {small}); substringUTF8({string}, {offset}); left({string}, {offset});
        rightPad({string}, {small}, '*'); replaceAll({string}, {needle}, '-'); reverseUTF8({string});
        replaceRegexpAll({string}, {regex}, '<\\\\0>'); extract({string}, {regex}); toString({any}); hex({string});
        base64Encode({string}); {strings}[{offset}]; arrayStringConcat({strings}, '+'); domain({url}); path({url});
        extractURLParameter({url}, 'q'); cutQueryString({url}); JSONExtractString({json}, {key});
        JSONExtractRaw({json}, {key}); formatDateTime({moment}, '%F %H:%i %j'); toString({moment}, {zone});
        nullIf({string}, {string}); trimBoth({string})""",
    "date": """toDate({time}); toStartOfMonth({date}); toMonday({time}); toStartOfWeek({date}); ({date} + {small});
        ({date} + INTERVAL {offset} {day_unit}); toLastDayOfMonth({date}); toStartOfYear({date})""",
    "date32": "toDate32({date}); ({date32} - INTERVAL {small} {day_unit}); addDays({date32}, {offset})",
    "time": """toDateTime({date}); toStartOfHour({moment}); toStartOfDay({time}); toTimeZone({time}, {zone});
        ({time} + INTERVAL {offset} {time_unit}); ({time} - INTERVAL {small} {day_unit}); ({time} + {small});
        toStartOfInterval({time}, INTERVAL {small} {time_unit}); toDateTime({time64})""",
    "time64": """toDateTime64({time}, 3); toDateTime64({time64}, 1); ({time64} + INTERVAL {offset} {time_unit});
        toStartOfSecond({time64}); toTimeZone({time64}, {zone})""",
    "ints": """arrayMap(x -> x + {small}, {ints}); arrayFilter(x -> x > {int}, {ints}); arraySort({ints});
        arrayReverse({ints}); arrayDistinct({ints}); arraySlice({ints}, {offset}, {small}); arrayCumSum({ints});
        arrayConcat({ints}, {ints}); arrayCompact({ints}); mapValues({map}); arrayPushBack({ints}, {small})""",
    "strings": "splitByChar(',', ifNull({string}, '')); mapKeys({map}); arrayMap(x -> upper(x), {strings})",
    "map": "mapFilter((x, y) -> y > {small}, {map})",
}
FORMS_OF_ALL = "if({bool}, {same}, {same}); CASE WHEN {bool} THEN {same} WHEN {bool} THEN {same} ELSE {same} END"
FORMS_OF_SCALARS = "coalesce({same}, {same}); ifNull({same}, {same}); toNullable({same}); if({bool}, {same}, NULL)"
NESTED = ["ints", "strings", "map"]
KEYS = ["int", "int", "string", "string", "bool", "decimal", "date", "date32", "time", "time64", "unsigned"]
KEYS += ["enum", "fixed", "uuid", "ip", "ip6"]
UNIONS = {
    "day": ["date", "date32", "time", "time64"],
    "moment": ["time", "time64"],
    "key_like": KEYS,
    "any": [*KEYS, "float"],
    "value": [*KEYS, "float", *NESTED],
}


def split(forms: str) -> list[str]:
    return [" ".join(form.split()) for form in forms.split(";") if form.strip()]


class Expressions:
    """Over the columns of tables with these aliases. An empty alias leaves them unqualified."""

    def __init__(self, rng: random.Random, *aliases: str) -> None:
        self.rng = rng
        self.columns = defaultdict(list)
        for alias in aliases:
            for column in COLUMNS:
                self.columns[column.kind].append(f"{alias}.{column.name}".lstrip("."))

    def make(self, kind: str, depth: int) -> str:
        rng = self.rng
        kind = rng.choice(UNIONS.get(kind, [kind]))
        columns, literals = self.columns[kind], split(LITERALS.get(kind, ""))
        forms = split(FORMS.get(kind, ""))
        if forms and rng.random() < 0.15:
            forms = split(FORMS_OF_ALL if kind in NESTED else f"{FORMS_OF_ALL}; {FORMS_OF_SCALARS}")
        if depth > 0 and forms and (kind == "bool" or rng.random() < 0.7):
            return self.fill(rng.choice(forms).replace("{same}", f"{{{kind}}}"), depth - 1)
        return rng.choice(literals if literals and (not columns or rng.random() < 0.25) else columns)

    def fill(self, form: str, depth: int = 2) -> str:
        return re.sub(r"\{(\w+)\}", lambda found: self.make(found[1], depth), form)
