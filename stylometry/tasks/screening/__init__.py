"""Screens a class: which hand-ins are least like their students' earlier work?"""
