from hypothesis import strategies as st


def damaged(content):
    """Some bytes of a good file replaced by others."""
    noise = st.one_of(st.binary(max_size=6), st.text('\n\r",;\t=[]{}<>.%-e019 ', max_size=6).map(str.encode))
    return st.tuples(st.integers(0, len(content)), st.integers(0, 12), noise).map(
        lambda cut: content[: cut[0]] + cut[2] + content[cut[0] + cut[1] :]
    )
