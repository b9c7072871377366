"""Did a change help?"""
