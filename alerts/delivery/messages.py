"""All the words that leave Handrail unasked: ids, counts and links, never a post or a handle."""

import msgspec

from db.choices import AlarmKind, Event
from db.models import Alarm, Delivery, Referral

_PAGES = {
    AlarmKind.DEADLINE: "Cases past their deadline / 个案已超时",
    AlarmKind.UNCOVERED: "Cases waiting and nobody on duty / 有个案等待但无人值班",
    AlarmKind.SECOND_NEEDED: "An emergency referral needs a second person / 有危急转介等待复核",
    AlarmKind.UNACCEPTED: "No partner has accepted a referral / 有转介尚无人接手",
    AlarmKind.UNPLACED: "No partner can take a referral / 没有机构能够接收转介",
    AlarmKind.SOURCE: "A source is silent / 数据来源中断",
    AlarmKind.CANARY: "The test post is not coming through / 测试帖未能通过",
    AlarmKind.DEAD_LETTERS: "Posts could not be processed / 有帖子无法处理",
    AlarmKind.WEBHOOK_DISABLED: "A partner's webhook is disabled / 机构的 Webhook 已停用",
}
_NOTICES = {
    Event.OFFERED: "A referral waits for your answer / 有转介等待您答复",
    Event.TAKEN: "Another organization has accepted a referral / 转介已由其他机构接手",
    Event.WITHDRAWN: "A referral has been withdrawn / 转介已撤回",
}


def page(alarm: Alarm, base_url: str) -> tuple[str, str]:
    headline = _PAGES[AlarmKind(alarm.kind)]
    # A partner's name is an administrator's text, which a chat service would read as markup.
    named = alarm.subject and alarm.kind != AlarmKind.WEBHOOK_DISABLED
    subject = f" ({alarm.subject})" if named else ""
    link = f"{base_url}/pages/{alarm.pk}/"
    return f"Handrail: {headline}", f"{headline}{subject}: {alarm.count}\nAcknowledge / 确认: {link}"


def notice(delivery: Delivery, referral: Referral, base_url: str) -> tuple[str, str]:
    mark = "DRILL / 演练: " if referral.drill else "EMERGENCY / 危急: " if referral.emergency else ""
    headline = mark + _NOTICES[Event(delivery.event)]
    facts = f"Priority / 优先级: {referral.priority}\nLanguage / 语言: {referral.language or '?'}"
    body = f"{headline}\n{facts}\n{_link(referral, base_url)}"
    return f"Handrail: {headline}", body


def webhook(delivery: Delivery, referral: Referral, base_url: str) -> str:
    data = {
        "referral_id": referral.pk,
        "priority": referral.priority,
        "emergency": referral.emergency,
        "language": referral.language or None,
        "drill": referral.drill,
        "url": _link(referral, base_url),
    }
    return msgspec.json.encode(
        {"type": delivery.event, "timestamp": delivery.created_at, "data": data}
    ).decode()


def _link(referral: Referral, base_url: str) -> str:
    return f"{base_url}/partner/referrals/{referral.pk}/"
