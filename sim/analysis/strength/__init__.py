"""How much does the way of playing matter?"""
