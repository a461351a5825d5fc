import pytest
from inspection import holders
from sources.fake_stripe import DAY, FakeStripe, error
from sources.loopback import Reply, cut
from sources.puller import content
from ukg.connectors.stripe import api


@pytest.fixture
def stripe(clock, puller, monkeypatch):
    monkeypatch.setattr(api, "BATCH", 103)  # so that two of the imitation's pages make one
    with FakeStripe(clock) as server:
        puller.configure(type="stripe", url=server.url).write({".env": f"CRM_API_KEY={server.secret}\n"})
        yield server


def firms(stripe, count):
    return [stripe.customer(name=f"Firm {number}") for number in range(count)]


def test_recurring_revenue_is_right_or_null(stripe, puller):
    price, off = stripe.price, stripe.discount
    tiers = [{"up_to": 10, "unit_amount": 500, "flat_amount": 1000}, {"up_to": None, "unit_amount_decimal": "250.5"}]
    euros = {"eur": {"unit_amount_decimal": "900"}}
    gone = off(percent_off=10)
    del stripe.rows["coupons"][stripe.rows["discounts"][gone]["source"]["coupon"]]
    two_euros = off(amount_off=300, currency="usd", currency_options={"eur": {"amount_off": 200}})
    in_euros = (price(1000, currency="eur"), 1)
    ten, metered = (price(1000), 1), (price(5, usage="metered"), None)
    cases = {
        "quarterly seats": (600, [(price(3000, count=3), 5)], {}),
        "part of a cent": (15, [(price("0.5", "year"), 3000)], {}),
        "packs": (360, [(price(1000, transform_quantity={"divide_by": 5, "round": "up"}), 11)], {}),
        "graduated": (780.12, [(price(None, tiers=tiers, tiers_mode="graduated"), 12)], {}),
        "volume": (360.72, [(price(None, tiers=tiers, tiers_mode="volume"), 12)], {}),
        "volume at the bound": (720, [(price(None, tiers=tiers, tiers_mode="volume"), 10)], {}),
        "yen": (12_000, [(price(1000, currency="jpy"), 1)], {"currency": "jpy"}),
        "dinars": (12, [(price(1000, currency="kwd"), 1)], {"currency": "kwd"}),
        "second currency": (108, [(price(1000, currency_options=euros), 1)], {"currency": "eur"}),
        "no such currency": (None, [(price(1000, currency_options=euros), 1)], {"currency": "gbp"}),
        "two periods": (170, [ten, (price(5000, "year"), 1)], {}),
        "many items": (600, [ten] * 5, {}),
        "partly metered": (120, [ten, metered], {}),
        "metered": (None, [metered], {}),
        "overdue": (120, [ten], {"status": "past_due"}),
        "trial": (0, [ten], {"status": "trialing"}),
        "unpaid": (0, [ten], {"status": "unpaid"}),
        "new status": (None, [ten], {"status": "dormant"}),
        "passing coupons": (120, [ten], {"discounts": [off("once", percent_off=50), off("repeating", percent_off=50)]}),
        "item first": (48, [(*ten, off(amount_off=200, currency="usd"))], {"discounts": [off(percent_off=50)]}),
        "more than free": (0, [ten], {"discounts": [off(amount_off=5000, currency="usd")]}),
        "one product": (
            180,
            [ten, (price(1000, product="p"), 1)],
            {"discounts": [off(percent_off=50, applies_to={"products": ["p"]})]},
        ),
        "coupon's second currency": (96, [in_euros], {"currency": "eur", "discounts": [two_euros]}),
        "coupon in no such currency": (
            None,
            [in_euros],
            {"currency": "eur", "discounts": [off(amount_off=300, currency="usd")]},
        ),
        "deleted coupon": (None, [ten], {"discounts": [gone]}),
    }
    customers = {name: stripe.customer() for name in cases}
    for name, (_, items, values) in cases.items():
        stripe.subscribe(customers[name], *items, **values)
    output = puller.workspace.run()
    found = {name: puller.workspace.entity(f"crm:{id}")["recurring_revenue"] for name, id in customers.items()}
    assert found == {name: expected for name, (expected, _, _) in cases.items()}
    assert "coupon cannot be found" in " ".join(output.split()) and stripe.throttled


def test_changes_end_as_a_first_load_would(stripe, puller, clock):
    customers, ten = firms(stripe, 10), (stripe.price(1000), 1)
    subscriptions = [stripe.subscribe(customer, ten) for customer in customers]
    clock.time += 3600
    puller.pull()
    clock.time += 3600
    stripe.update("customers", customers[0], name="Larkfen", address={"line1": "1 Mill Lane", "postal_code": "LS1"})
    stripe.update("customers", customers[1], individual_name="Ida Rowntree")
    stripe.delete(customers[2])
    stripe.give_discount(customers[3], stripe.discount(percent_off=25))
    stripe.update("subscriptions", subscriptions[4], status="unpaid")
    stripe.subscribe(stripe.customer(name="Ossery"), ten)
    stripe.calls.clear()
    records, activities = puller.pull().records, puller.activities
    assert "/v1/customers" not in [call.path for call in stripe.calls] and customers[2] not in records
    assert records[customers[0]] == {"name": "Larkfen", "street": "1 Mill Lane", "postcode": "LS1"}
    found = [[activities[id][name] for name in ("is_open", "amount", "company_id")] for id in subscriptions[1:5]]
    assert found == [[True, 10, None], [False, 10, None], [True, 7.5, customers[3]], [False, 10, customers[4]]]
    version = puller.version
    assert puller.pull().version == version
    assert content(puller.extract) == content(puller.afresh())


@pytest.mark.parametrize("cause", ["long gap", "no access", "many changes"])
def test_everything_is_read_where_events_will_not_do(stripe, puller, clock, cause):
    first, second, _ = firms(stripe, 3)
    puller.pull()
    stripe.update("customers", first, name="Larkfen")
    stripe.delete(second)
    stripe.page_size = 100
    clock.time += 31 * DAY * (cause == "long gap")
    stripe.forbidden = {"events"} if cause == "no access" else set()
    firms(stripe, 150 * (cause == "many changes"))
    assert puller.pull().records[first]["name"] == "Larkfen" and second not in puller.records
    assert not stripe.count("/customers/") and ("may not read events" in puller.notes) == (cause == "no access")


def test_an_interrupted_load_goes_on_and_misses_nothing(stripe, puller, clock):
    ids = firms(stripe, 14)
    stripe.on("/customers", Reply(b"", 500), after=2, times=6)
    puller.refused()
    clock.time += 3600
    stripe.update("customers", ids[-1], name="Larkfen")
    clock.time += 3600
    stripe.calls.clear()
    for fault in cut, error(409, "Locked.", **{"Stripe-Should-Retry": "true"}):
        stripe.on("/subscriptions", fault)
    assert set(puller.pull().records) == set(ids) and stripe.count("/customers") == 3
    assert puller.pull().records[ids[-1]]["name"] == "Larkfen"


def test_a_load_starts_again_if_its_cursor_is_gone(stripe, puller):
    ids = firms(stripe, 14)
    stripe.on("/customers", Reply(b"", 500), after=2, times=6)
    puller.refused()
    stripe.delete(ids.pop(-6))
    assert set(puller.pull().records) == set(ids)


def test_refusals(stripe, puller):
    firms(stripe, 1)
    puller.pull()
    assert "sk_live_wrong" not in (refusal := puller.refused({".env": "CRM_API_KEY=sk_live_wrong"}))
    assert "CRM_ credentials" in refusal and stripe.secret.encode() not in puller.stored_bytes()
    stripe.secret = "rk_test_51"
    assert "acct_1 in test mode" in puller.refused({".env": "CRM_API_KEY=rk_test_51"})


def test_an_erased_customer_stays_out_of_extracts_and_waiting_pages(stripe, puller):
    stripe.customer(name="Bo Tarn", email="bo@gmail.com")
    larkfen = stripe.customer(name="Ossery Ltd", email="ap@ossery.com")
    maria = stripe.customer(name="Maria Okafor", email="maria@gmail.com")
    stripe.subscribe(maria, (stripe.price(1000), 1), description="For Maria Okafor")
    puller.workspace.run()
    puller.workspace.ukg(f"erase crm:{maria} --yes")
    assert holders(puller.project.state, "okafor", "maria", maria) == []
    for _ in range(6):
        stripe.subscribe(larkfen, (stripe.price(1000), 1))
    stripe.update("customers", maria, email="mo@hey.com")
    stripe.subscribe(maria, (stripe.price(1000), 1), description="Okafor's second")
    stripe.on("/subscriptions", Reply(b"", 500), after=2, times=6)
    puller.refused()
    assert list(puller.project.state.glob("extracts/crm/loading/subscriptions.*"))
    assert holders(puller.project.state, "okafor", "maria", maria) == []
    assert maria not in puller.pull().records and len(puller.activities) == 8
    assert holders(puller.project.state, "okafor", "maria", maria) == []
