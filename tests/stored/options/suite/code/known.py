def load(text):
    return eval(text)  # The flaw.
