"""Marjapussi in plain Python, written from the rules page. It shares no code, ids or bit tricks with the engine.

Cards are (rank, suit) pairs and actions are text. It does not shuffle: `deal` is told the hands.
"""

ORDER = ["6", "7", "8", "9", "J", "Q", "K", "10", "A"]
COURTS = {"K": 4, "Q": 3, "J": 2}
VALUES = {
    "points": {"A": 11, "10": 10, **COURTS},
    "simple": {"A": 10, "10": 10, "K": 5, "Q": 5, "J": 5},
}


def card(text):
    return text[:-1], text[-1]


def texts(cards):
    return {rank + suit for rank, suit in cards}


class Reference:
    def __init__(self, rules, dealer, scores=None, carry=0):
        self.rules = rules
        self.sides = 2 if rules.players == 4 else 3
        self.deck = [(rank, suit) for suit in "CDHS" for rank in ORDER[(36 - rules.deck) // 4 :]]
        self.scores = list(scores or [0] * self.sides)
        self.carry = carry
        self.dealer = dealer
        self.winners = []

    def deal(self, hands, by_club_ace):
        self.hands = [[card(text) for text in hand] for hand in hands]
        self.widow = [each for each in self.deck if all(each not in hand for hand in self.hands)]
        holders = [seat for seat, hand in enumerate(self.hands) if ("A", "C") in hand]
        self.forehand = holders[0] if by_club_ace and holders else (self.dealer + 1) % self.rules.players
        self.turn = self.forehand
        self.trick, self.tricks, self.said, self.marriages = [], [], [], []
        self.hauls = [[] for _ in range(self.sides)]
        self.to_discard = 0
        self.just_married = None
        self.over = False

    @property
    def trumps(self):
        return self.marriages[0][0] if self.marriages else None

    def unmarried(self):
        return [suit for suit in "CDHS" if suit not in [married for married, _ in self.marriages]]

    def halves(self, seat, suit):
        return sum((rank, suit) in self.hands[seat] for rank in "KQ")

    def taker_of(self, trick):
        led = trick[0][1][1]
        return max(trick, key=lambda play: (play[1][1] == self.trumps, play[1][1] == led, ORDER.index(play[1][0])))[0]

    def legal(self):
        hand = self.hands[self.turn]
        if self.over:
            return set()
        if self.to_discard:
            return texts(each for each in hand if each[0] not in ("A", "10"))
        if self.trick:
            return texts(self.follows(hand))
        if not self.tricks:
            if self.rules.ace_spade_lead:
                return texts([c for c in hand if c[0] == "A"] or [c for c in hand if c[1] == "S"] or hand)
            return texts(hand)
        if self.just_married:
            small = len(self.marriages) > 1
            return texts([each for each in hand if small and each[1] == self.just_married] or hand)
        return self.talk(hand)

    def follows(self, hand):
        allowed = [each for each in hand if each[1] == self.trick[0][1][1]]
        if not allowed:
            if not self.rules.must_trump:
                return hand
            allowed = [each for each in hand if each[1] == self.trumps] or hand
        return [each for each in allowed if self.taker_of([*self.trick, (self.turn, each)]) == self.turn] or allowed

    def talk(self, hand):
        own = {f"marry {suit}" for suit in self.unmarried() if self.halves(self.turn, suit) == 2}
        if not self.said:
            may_ask = self.rules.players == 4 and not own and self.unmarried()
            return texts(hand) | own | ({"ask whole"} if may_ask else set())
        if len(self.said) == 1:
            return own or {"no"}
        if len(self.said) == 2:
            return texts(hand) | {f"ask half {suit}" for suit in self.unmarried() if self.halves(self.turn, suit) == 1}
        if len(self.said) == 3:
            return {"yes" if self.halves(self.turn, self.said[2][-1]) else "no"}
        return texts(hand)

    def apply(self, action):
        assert action in self.legal(), action
        if action[0].islower():
            self.speak(action)
            return
        self.hands[self.turn].remove(card(action))
        if self.to_discard:
            self.hauls[self.turn].append(card(action))
            self.to_discard -= 1
            return
        self.said, self.just_married = [], None
        self.trick.append((self.turn, card(action)))
        self.turn = (self.turn + 1) % self.rules.players
        if len(self.trick) == self.rules.players:
            self.finish_trick()

    def speak(self, action):
        if action == "yes" or action.startswith("marry"):
            self.just_married = self.said[-1][-1] if action == "yes" else action[-1]
            self.marriages.append((self.just_married, self.turn % self.sides))
        if self.said or action == "ask whole":
            self.turn = (self.turn + 2) % 4
        self.said.append(action)

    def finish_trick(self):
        self.turn = self.taker_of(self.trick)
        self.hauls[self.turn % self.sides] += [each for _, each in self.trick]
        self.tricks.append(self.turn % self.sides)
        self.trick = []
        if len(self.tricks) == 1:
            self.hands[self.turn] += self.widow
            self.to_discard = len(self.widow)
        if not self.hands[self.turn]:
            self.score()

    def worth(self, haul):
        if self.rules.counting == "mattis":
            return sum(rank in ("A", "10") for rank, _ in haul), sum(COURTS.get(rank, 0) for rank, _ in haul)
        return sum(VALUES[self.rules.counting].get(rank, 0) for rank, _ in haul)

    def score(self):
        points = [0] * self.sides
        for number, (_, side) in enumerate(self.marriages):
            points[side] += 1 if number else 2
        points[self.tricks[-1]] += 1
        worths = [self.worth(haul) for haul in self.hauls]
        if worths.count(max(worths)) == 1:
            points[worths.index(max(worths))] += 1 + self.carry
            self.carry = 0
        else:
            self.carry += 1
        for side in range(self.sides):
            total = self.scores[side] + points[side]
            self.scores[side] = 0 if side not in self.tricks else 7 if total > 12 else total
        self.winners = [side for side in range(self.sides) if self.scores[side] == 12]
        self.over = True
        if not self.winners:
            self.dealer = self.forehand
