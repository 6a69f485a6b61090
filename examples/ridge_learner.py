"""A scikit-learn regressor as the learner of a hybrid.

walkcast evaluate prices/ --model vmd-gwo-examples/ridge_learner.py:TunedRidge
"""

from sklearn.linear_model import Ridge

from walkcast.forecasters import Real


class TunedRidge(Ridge):
    space = {"alpha": Real(1e2, 1e6, log=True)}
