"""The parts behind `nlpint_core`, which is the public interface."""
