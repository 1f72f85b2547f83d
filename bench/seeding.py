"""Fill a database by copying, in SQL, the rows that the product wrote for one real order and its run."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import psycopg

from bench.site import Site

ORDERS_PER_TEAM = 100  # at every size, so that a customer's pages show as much at each
READER = "person-0@example.com"

_LIVE = "n > {orders} - {machines}"  # the newest tenth of the orders are running, each on a machine of its own
_THEN = "now() - ({orders} - n) * interval '5 minutes'"
_ENDED = f"CASE WHEN {_LIVE} THEN NULL ELSE {_THEN} + interval '7 days' END"
_CODE = """'RP-' || regexp_replace(
    translate(upper(left(md5(n::text), 12)), '01', 'GH'), '(.{{4}})(.{{4}})', '\\1-\\2-')"""


@dataclass(frozen=True)
class Copy:
    table: str
    of: str = "orders"  # one copy for each of these: "orders", "teams" or "machines"
    where: str = "true"  # `n` is the copy's number
    changes: dict[str, str] = field(default_factory=dict)


_COPIES = (
    Copy("accounts_historyentry", where="subject = '{order}'"),
    Copy("acceptance_check", where="n % 10 = 0"),
    Copy("remote_event", where="n % 100 = 0"),
    Copy("acceptance_judgedstep", where="n % 100 = 0"),
    Copy("accounts_team", "teams", "id = '{team}'", {"name": "'Team ' || n"}),
    Copy("accounts_user", "teams", "id = '{customer}'", {"email": "'person-' || n || '@example.com'"}),
    Copy("accounts_membership", "teams", "user_id = '{customer}'"),
    Copy("remote_host", "machines", changes={"name": "'host-' || n"}),
    Copy("orders_unit", "machines", changes={"name": "'unit-' || n"}),
    Copy("orders_gpu", "machines"),
    Copy(
        "orders_order",
        changes={
            "code": _CODE,
            "provisioning": f"CASE WHEN {_LIVE} THEN 'delivered' ELSE 'ended' END",
            "payment": f"CASE WHEN {_LIVE} THEN payment ELSE 'confirmed' END",
            "starts_at": _THEN,
            "ends_at": f"coalesce({_ENDED}, ends_at)",
        },
    ),
    Copy("orders_orderusergrant"),
    Copy("orders_allocation", changes={"released_at": f"coalesce(released_at, {_ENDED})"}),
    Copy("orders_delivery", changes={"ended_at": _ENDED}),
    Copy("orders_delivery_gpus"),
    Copy("acceptance_environment"),
    Copy("acceptance_manifestversion"),
    Copy("remote_job"),
    Copy("acceptance_run", changes={"observed": "CASE WHEN n % 100 = 0 THEN observed ELSE '{{}}' END"}),
    Copy(
        "notices_item",
        where=f"order_id = '{{order}}' AND {_LIVE}",
        changes={
            "key": "key || '-' || n",
            "position": f"left(position, 2) || to_char({_THEN}, 'YYYYMMDDHH24MISSUS') || left(md5(key || n), 12)",
            "audience": """replace(replace(audience, '{team}', md5('{team}' || n % {teams})::uuid::text),
                '{customer}', md5('{customer}' || n % {teams})::uuid::text)""",
        },
    ),
)


def seed(site: Site, orders: int) -> dict[str, int]:
    """The site must hold one order, with one run. Gives the rows that each table gained."""
    [(order, team, customer)] = site.rows("SELECT id, team_id, ordered_by_id FROM orders_order")
    counts = {"orders": orders, "teams": orders // ORDERS_PER_TEAM, "machines": orders // 10}
    names = {"order": order, "team": team, "customer": customer, **counts}
    # An id that is copied gets a new value in each copy, wherever it occurs. Any other, such as the offer's, stays.
    copied: dict[str, list[str]] = {"teams": [str(team), str(customer)], "machines": [], "orders": []}
    for copy in _COPIES:
        if copy.of != "teams":
            copied[copy.of] += [row[0] for row in site.rows(f"SELECT id::text FROM {copy.table}") if len(row[0]) == 36]

    def statement(copy: Copy) -> str:
        columns = {}
        query = "SELECT column_name, data_type, is_identity FROM information_schema.columns WHERE table_name = %s"
        for name, kind, counted in site.rows(query, copy.table):
            if name in copy.changes:
                columns[name] = copy.changes[name].format(**names)
            elif name == "created_at":
                columns[name] = f"created_at - ({orders} - n) * interval '5 minutes'"
            elif name == "id" and kind == "uuid":
                columns[name] = "md5(id::text || n)::uuid"
            elif kind == "uuid":
                values = {row[0] for row in site.rows(f"SELECT {name}::text FROM {copy.table}")}
                cases = "".join(
                    f" WHEN '{value}' THEN md5('{value}' || n{f' % {counts[of]}' * (of != 'orders')})::uuid"
                    for of, ids in copied.items()
                    for value in values.intersection(ids)
                )
                columns[name] = f"CASE {name}{cases} ELSE {name} END" if cases else name
            elif counted == "NO":
                columns[name] = f'"{name}"'
        first = 1 if copy.of == "orders" else 0
        return f"""INSERT INTO {copy.table} ({", ".join(f'"{name}"' for name in columns)})
            SELECT {", ".join(columns.values())}
            FROM generate_series({first}, {first + counts[copy.of] - 1}) n, {copy.table}
            WHERE {copy.where.format(**names)}"""

    def insert(sql: str) -> int:
        with psycopg.connect(site.portal.settings["DATABASE_URL"], autocommit=True) as connection:
            connection.execute("SET session_replication_role = replica")  # no foreign key is looked up row by row
            return connection.execute(sql).rowcount

    with ThreadPoolExecutor(2) as pool:
        added = list(pool.map(insert, [statement(copy) for copy in _COPIES]))
    site.database.execute("VACUUM ANALYZE")
    return {copy.table: rows for copy, rows in zip(_COPIES, added, strict=True)}
