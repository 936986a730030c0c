from flask import Blueprint, request

from .database import db

orders = Blueprint("orders", __name__)
TABLE = "orders"


@orders.get("/orders")
def search():
    customer = request.args["customer"]
    return db.execute(f"SELECT * FROM orders WHERE customer = '{customer}'").fetchall()


@orders.get("/orders/sorted")
def in_order():
    return db.execute("SELECT * FROM orders ORDER BY " + request.args["column"]).fetchall()


@orders.get("/orders/count")
def count():
    return db.execute(f"SELECT count(*) FROM {TABLE}").fetchall()
