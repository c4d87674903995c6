"""Line bundle models as papers print them: reading their matrices, and typesetting ours."""
