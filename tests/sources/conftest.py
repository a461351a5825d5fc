import pytest
from sources.fake_salesforce import FakeSalesforce
from sources.fake_zendesk import FakeZendesk
from sources.loopback import FakeClock
from sources.puller import Puller
from ukg.connectors.http import Clock
from ukg.connectors.salesforce import queries


@pytest.fixture
def puller(workspace):
    return Puller(workspace)


@pytest.fixture
def clock(monkeypatch):
    clock = FakeClock()
    monkeypatch.setattr(Clock, "now", clock.now)
    monkeypatch.setattr(Clock, "sleep", clock.sleep)
    return clock


@pytest.fixture
def salesforce(clock, puller):
    with FakeSalesforce(clock) as server:
        puller.configure(type="salesforce", url=server.url)
        puller.write({".env": f"CRM_CLIENT_ID=key\nCRM_CLIENT_SECRET={server.secret}\n"})
        yield server


@pytest.fixture
def zendesk(clock, puller):
    with FakeZendesk(clock) as server:
        puller.configure(type="zendesk", url=server.url)
        puller.write({".env": f"CRM_CLIENT_ID=key\nCRM_CLIENT_SECRET={server.secret}\n"})
        yield server


@pytest.fixture
def bulk(monkeypatch):
    monkeypatch.setattr(queries, "BULK_FROM", 5)
