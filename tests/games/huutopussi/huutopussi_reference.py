"""Huutopussi in plain Python, written from the rules page. It shares no code, ids or bit tricks with the engine.

Cards and actions are text. A `Deal` does not shuffle: it is told the hands. It notes in `cases` which rules came up.
"""

RANKS = ["6", "7", "8", "9", "J", "Q", "K", "10", "A"]
DECK = [rank + suit for suit in "CDHS" for rank in RANKS]
CARD_POINTS = {"A": 11, "10": 10, "K": 4, "Q": 3, "J": 2}
MARRIAGE_POINTS = {"H": 100, "D": 80, "C": 60, "S": 40}


def of_suit(cards, suit):
    return {card for card in cards if card[-1] == suit}


def of_rank(cards, *ranks):
    return {card for card in cards if card[:-1] in ranks}


class Deal:
    def __init__(self, rules, hands, forehand, scores):
        self.players, self.german = rules.players, rules.style == "german"
        self.sides = 2 if self.players == 4 else 3
        self.hands = [set(hand) for hand in hands]
        self.widow = set(DECK).difference(*self.hands)
        self.forehand, self.scores, self.winners = forehand, list(scores), []
        self.declarer = self.bidder = self.bid = self.contract = self.trumps = self.question = None
        self.calls, self.given, self.returned, self.discards = [], [], [], []
        self.trick, self.plays, self.talked, self.takers, self.marriages = [], [], [], [], []
        self.won = [[] for _ in range(self.sides)]
        self.asked_whole, self.asked_half, self.cases = set(), set(), set()

        seats = [(forehand + step) % self.players for step in range(self.players)]
        in_debt = [seat for seat in seats if scores[seat % self.sides] < 0 and not self.german]
        if in_debt == seats:
            self.cases.add("all sides below 0")
        self.barred = in_debt if in_debt != seats else []
        self.speakers = [seat for seat in seats if seat not in self.barred]  # the first of them is to speak
        self.phase, self.turn = "auction", self.speakers[0]

    def partner(self, seat):
        return (seat + 2) % 4

    def halves(self, seat, suit):
        return len(self.hands[seat] & {"K" + suit, "Q" + suit})

    def unmarried(self):
        return [suit for suit in "CDHS" if all(suit != married for married, _ in self.marriages)]

    def own_marriages(self):
        return {f"marry {suit}" for suit in self.unmarried() if self.halves(self.turn, suit) == 2}

    def taker(self, trick):
        suits = [card[-1] for _, card in trick]
        best_suit = self.trumps if self.trumps in suits else suits[0]
        return max((RANKS.index(card[:-1]), seat) for seat, card in trick if card[-1] == best_suit)[1]

    def points(self):
        points = [sum(CARD_POINTS.get(card[:-1], 0) for card in cards) for cards in self.won]
        for suit, side in self.marriages:
            points[side] += MARRIAGE_POINTS[suit]
        if self.phase == "over":
            points[self.takers[-1] % self.sides] += 20
        return points

    def legal(self):
        hand = self.hands[self.turn]
        match self.phase:
            case "auction" | "raise":
                lowest = self.bid + 5 if self.bid else 120 if self.german else 60
                return {"pass"} | {f"bid {amount}" for amount in range(lowest, 421, 5)}
            case "give" | "return" | "lead":
                return set(hand)
            case "discard":
                return hand - of_rank(hand, "A", "10")
            case "first lead":
                return of_rank(hand, "A") or of_suit(hand, "S") or set(hand)
            case "follow":
                return self.follows(hand)
            case "talk or lead":
                return hand | self.talk()
            case "answer whole":
                return self.own_marriages() or {"no"}
            case "answer half":
                return {"yes" if self.halves(self.turn, self.question) else "no"}
            case "last word":
                holds = self.halves(self.turn, self.question) and self.question in self.unmarried()
                return {f"marry {self.question}" if holds else "no"}
        return set()

    def follows(self, hand):
        led = self.trick[0][1][-1]
        if not self.takers and "A" + led in hand:
            return {"A" + led}
        allowed = of_suit(hand, led) or of_suit(hand, self.trumps) or set(hand)
        return {card for card in allowed if self.taker([*self.trick, (self.turn, card)]) == self.turn} or allowed

    def talk(self):
        if self.players == 3:
            return self.own_marriages()
        suits = "CDHS" if self.german else [suit for suit in self.unmarried() if self.halves(self.turn, suit)]
        talk = {f"ask half {suit}" for suit in suits}
        if self.turn in self.asked_half or (self.partner(self.turn) in self.asked_half and not self.german):
            return talk
        return talk | {"ask whole"} | (set() if self.turn in self.asked_whole else self.own_marriages())

    def apply(self, action):
        """Make a move without checking it, so that a story can also be followed with the hands unknown."""
        if self.phase == "auction":
            self.call(action)
        elif self.phase in ("give", "return", "discard"):
            self.exchange(action)
        elif self.phase == "raise":
            self.contract = self.bid if action == "pass" else int(action[4:])
            self.cases.add("no raise" if action == "pass" else "raise")
            self.phase = "first lead"
        elif action in DECK:
            self.play(action)
        else:
            self.speak(action)

    def call(self, action):
        speaker = self.speakers.pop(0)
        self.calls.append((speaker, action))
        if action != "pass":
            self.bidder, self.bid = speaker, int(action[4:])
            self.speakers.append(speaker)
        if not self.speakers and self.barred:
            self.speakers, self.barred = self.barred, []
            self.cases.add("auction of the barred")
        if not self.speakers:
            self.cases.add("all pass")
            self.phase, self.turn = "first lead", self.forehand
        elif self.speakers == [self.bidder]:
            self.declare()
        else:
            self.turn = self.speakers[0]

    def declare(self):
        self.declarer = self.bidder
        if self.barred:
            self.cases.add("barred side skipped")
        if self.bid == 420:
            self.cases.add("highest bid")
        if self.players == 4:
            self.phase, self.turn = "give", self.partner(self.declarer)
        else:
            self.hands[self.declarer] |= self.widow
            self.phase, self.turn = "discard", self.declarer

    def exchange(self, card):
        self.hands[self.turn].discard(card)
        if self.phase == "discard":
            self.discards.append(card)
            self.won[self.turn].append(card)
            if len(self.discards) == 3:
                self.phase = "raise"
            return
        self.hands[self.partner(self.turn)].add(card)
        (self.given if self.phase == "give" else self.returned).append(card)
        if len(self.returned) == 4:
            self.phase = "raise"
            if set(self.given) & set(self.returned):
                self.cases.add("a given card returned")
        elif len(self.given) == 4:
            self.phase, self.turn = "return", self.declarer

    def play(self, card):
        self.hands[self.turn].discard(card)
        self.trick.append((self.turn, card))
        self.plays.append((self.turn, card))
        if len(self.trick) < self.players:
            self.phase, self.turn = "follow", (self.turn + 1) % self.players
            return
        self.turn = self.taker(self.trick)
        self.takers.append(self.turn)
        self.won[self.turn % self.sides] += [played for _, played in self.trick]
        self.phase, self.trick = "talk or lead", []
        if len(self.takers) == (9 if self.players == 4 else 11):
            self.phase = "over"
            self.score()

    def speak(self, action):
        self.cases.add(f"{self.phase}: {action.rstrip('CDHS ')}")
        speaker, phase = self.turn, self.phase
        self.talked.append((speaker, phase, action, self.question))
        if action == "ask whole":
            self.asked_whole.add(speaker)
            self.phase = "answer whole"
        elif action.startswith("ask half"):
            self.asked_half.add(speaker)
            self.phase, self.question = "answer half", action[-1]
        elif action == "yes" and self.german:
            self.phase = "last word"
        else:
            self.phase = "lead"
            if action != "no":
                if self.trumps:
                    self.cases.add("trumps change")
                self.trumps = self.question if action == "yes" else action[-1]
                self.marriages.append((self.trumps, speaker % self.sides))
        if action.startswith("ask") or phase.startswith("answer"):
            self.turn = self.partner(speaker)

    def score(self):
        points = self.points()
        declaring = None if self.declarer is None else self.declarer % self.sides
        made = declaring is not None and points[declaring] >= self.contract
        for side in range(self.sides):
            took_a_trick = any(taker % self.sides == side for taker in self.takers)
            if side == declaring and made:
                case, change = "contract made", self.contract
            elif side == declaring and took_a_trick:
                case, change = "contract lost", -self.contract
            elif side == declaring:
                case, change = "declarer without a trick", -2 * self.contract
            elif took_a_trick or declaring is None:
                case, change = (
                    "points scored" if took_a_trick else "no trick and no declarer",
                    round(points[side] / 5) * 5,
                )
            elif self.german:
                case, change = ("Porvoo, contract made", -2 * self.contract) if made else ("Porvoo, contract lost", 0)
            else:
                case, change = "Porvoo, contract made" if made else "Porvoo, contract lost", -self.bid
            self.cases.add(case)
            if case.startswith("Porvoo") and self.contract > self.bid:
                self.cases.add("Porvoo after a raise")
            self.scores[side] += change
        self.find_winner(declaring)

    def find_winner(self, declaring):
        past = [side for side in range(self.sides) if self.scores[side] > 500]
        highest = [side for side in past if self.scores[side] == max(self.scores)]
        if declaring in past:
            self.winners = [declaring]
            self.cases.add("declarer wins" if declaring in highest else "declarer wins with a lower score")
        elif len(highest) == 1:
            self.winners = highest
            self.cases.add("highest of several wins" if len(past) > 1 else "another side wins")
        elif highest:
            self.cases.add("tie above 500")
        elif 500 in self.scores:
            self.cases.add("exactly 500")
