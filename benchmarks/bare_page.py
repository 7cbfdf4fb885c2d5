"""A Streamlit page that does no work, to show how quickly any page could answer."""

import streamlit as st

st.title("A bare page")
st.markdown(f"The slider is at {st.slider('Number')}.")
