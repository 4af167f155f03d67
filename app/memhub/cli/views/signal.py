"""Signals in the terminal."""

from memhub.agent_text import as_quoted, time_left
from memhub.cli.views import Result


def show_send(signal: Result) -> list[str]:
    held = f" by {signal['claim']['holder']} {time_left(signal['claim']['expires_at'])}" if signal["claim"] else ""
    return [as_quoted(f"[{signal['id']}] {signal['text']} ({signal['status']}{held})")]


show_extend = show_ack = show_send


def show_claim(result: Result) -> list[str]:
    return show_send(result["signal"]) if result["signal"] else ["No signal is pending."]


def show_list(result: Result) -> list[str]:
    return [line for signal in result["signals"] for line in show_send(signal)] or ["No signals."]
