"""How often '*' skips a column of people's identifiers, and one that only looks like it.

python -m tests.simulations.identifiers [DRAWS]
"""

import sys
import uuid

import numpy as np
import polars as pl

from reportgen.loading.identifiers import identifies_people

GIVEN = ["Ann", "Bo", "Chidi", "Dana", "Émile", "Fatima", "Goran", "Hye-jin", "Ivan", "Jo"]
FAMILY = ["Roe", "O'Neil", "van Dam", "Okafor", "Müller", "Sato", "Nguyen", "Silva", "Khan", "Li"]


def digits(random, count):
    return str(random.integers(10 ** (count - 1), 10**count))


def one_of(*values):
    return lambda random: values[random.integers(len(values))]


def full_name(random):
    return f"{random.choice(GIVEN)} {random.choice(FAMILY)}"


# By what it is: the column's name, and how to draw a value. The name x gives nothing away.
PERSONAL = {
    "mail addresses": ("x", lambda r: f"{digits(r, 3)}@mail.test"),
    "international phone numbers": ("x", lambda r: f"+44 20 {digits(r, 4)} {digits(r, 4)}"),
    "American phone numbers": ("x", lambda r: f"({digits(r, 3)}) 555-{digits(r, 4)}"),
    "Japanese phone numbers": ("x", lambda r: f"090-{digits(r, 4)}-{digits(r, 4)}"),
    "phone numbers as digits": ("phone", lambda r: digits(r, 10)),
    "social security numbers": ("x", lambda r: f"{digits(r, 3)}-{digits(r, 2)}-{digits(r, 4)}"),
    "card numbers": ("x", lambda r: " ".join(digits(r, 4) for _ in range(4))),
    "bank accounts": ("x", lambda r: f"DE{digits(r, 10)}{digits(r, 10)}"),
    "network addresses": ("x", lambda r: f"10.0.{digits(r, 2)}.{digits(r, 2)}"),
    "UUIDs": ("x", lambda r: str(uuid.UUID(bytes=r.bytes(16)))),
    "full names": ("x", full_name),
    "names, the family's first": ("x", lambda r: f"{r.choice(FAMILY[:2] + FAMILY[3:])}, {r.choice(GIVEN)}"),
    "Japanese names": ("x", lambda r: f"{r.choice([*'林森原東南'])}田 {r.choice([*'太次三'])}郎"),
    "given names": ("firstName", one_of(*GIVEN)),
    "logins": ("created_by", lambda r: r.choice(GIVEN).lower() + digits(r, 1)),
    "customer numbers": ("Customer No", lambda r: digits(r, 3)),
    "customers by their column alone": ("customer", lambda r: digits(r, 3)),
    "customer codes": ("x", lambda r: f"C-{digits(r, 5)}"),
    "long numbers": ("x", lambda r: digits(r, 8)),
    "numbered users": ("x", lambda r: f"user_{digits(r, 2)}"),
}
HARMLESS = {
    "regions": ("region", one_of("North America", "South America", "Middle East", "Western Europe")),
    "cities": ("city", one_of("New York", "Los Angeles", "San Diego", *GIVEN)),
    "stores": ("store_id", lambda r: digits(r, 2)),
    "a flag for a phone": ("phone", one_of("yes", "no")),
    "kinds of customer": ("customer", one_of("new", "returning")),
    "kinds of account": ("account_type", one_of(*"abcdefghijkl")),
    "a user's age": ("user_age", lambda r: digits(r, 2)),
    "prices of houses": ("price", lambda r: digits(r, 3) + "000"),
    "incomes": ("income", lambda r: str(round(r.lognormal(11.5, 0.6)))),
    "small fractions": ("x", lambda r: repr(r.random() / 10)),
    "versions": ("version", lambda r: f"1.{digits(r, 1)}.{digits(r, 2)}"),
    "diagnoses": ("code", lambda r: f"E{digits(r, 2)}.{digits(r, 1)}"),
    "postcodes": ("zip", lambda r: "0" + digits(r, 4)),
}


def is_skipped(shape, random, people):
    name, draw = shape
    values = [str(draw(random)) for _ in range(people)]
    return identifies_people(name, pl.Series(random.choice(values, 1000)))


def main(draws):
    for title, shapes in (("Identifiers", PERSONAL), ("Look-alikes", HARMLESS)):
        for people in (3, 10, 30, 300):
            random = np.random.default_rng(people)
            skipped = {
                name: sum(is_skipped(own, random, people) for _ in range(draws))
                for name, own in shapes.items()
            }
            odd = [name for name, count in skipped.items() if count != (draws if shapes is PERSONAL else 0)]
            print(f"{title}, {people} values: {sum(skipped.values())} of {draws * len(shapes)} skipped", odd)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
