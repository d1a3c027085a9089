"""The one source of advice on a level: for the audit's findings, and for the buttons under the sentence."""
