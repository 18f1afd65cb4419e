"""Answers that come with their marks. A mark is a model's score, and a batch's truth means nothing."""
