"""Kaggle ConnectX submissions."""
