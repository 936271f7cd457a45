import spacy

from spacy_ssprpn.unsupervised.teachers import Teacher


class Pairs(Teacher):
    def train(self, room):
        return lambda lines: [[(0, 2), (3, 5)] for line in lines]


spacy.registry.misc.register("stored.pairs.v1", func=lambda: Pairs())
