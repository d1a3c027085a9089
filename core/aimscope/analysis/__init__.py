"""The analyses, which lead from "what happened" to "what do I change". All of them run the one resolver."""
