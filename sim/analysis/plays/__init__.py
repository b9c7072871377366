"""What do real plays say?"""
