import sqlite3

db = sqlite3.connect("shop.db", check_same_thread=False)
