"""Forms only read what was typed. The rules live in `actions`."""

from orders.forms.catalogue import (
    OFFER_FIELDS,
    SETTINGS_FIELDS,
    UNIT_FIELDS,
    GpuForm,
    NewUnitForm,
    OfferForm,
    OrderingSettingsForm,
    UnitForm,
)
from orders.forms.ordering import (
    ExtensionForm,
    OptionalReasonForm,
    OrderForm,
    OwnerForm,
    RenewalForm,
    SshKeysForm,
    teams_to_order_for,
)
from orders.forms.provisioning import AllocationForm, DeliveryForm, ReplacementForm
from orders.forms.reclaims import GpuDecisionForm, RevocationForm, WipeForm

__all__ = [
    "OFFER_FIELDS",
    "SETTINGS_FIELDS",
    "UNIT_FIELDS",
    "AllocationForm",
    "DeliveryForm",
    "ExtensionForm",
    "GpuDecisionForm",
    "GpuForm",
    "NewUnitForm",
    "OfferForm",
    "OptionalReasonForm",
    "OrderForm",
    "OrderingSettingsForm",
    "OwnerForm",
    "RenewalForm",
    "ReplacementForm",
    "RevocationForm",
    "SshKeysForm",
    "UnitForm",
    "WipeForm",
    "teams_to_order_for",
]
