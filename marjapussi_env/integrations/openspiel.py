"""OpenSpiel: importing this registers each game under its name. It also seats OpenSpiel's bots in the arena."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import cache, partial
from typing import Any

import numpy as np

from ..engine import state as s
from ..engine.cards import CARDS, DECKS
from ..engine.layout import slices_of
from ..envs.episodes import Episodes
from ..game.game import Game, View
from ..game.notation import CARD_TEXTS, IllegalActionError, cards_text, members
from ..game.rules import GameRules
from ..game.setup import deal_hands
from ..game.spec import GAME_NAMES, GameSpec, spec_named
from ..render.text import position_text, scores_text
from ..support.checks import InputError, one_of, shown, whole_number
from ..support.extras import needs_extra

with needs_extra("openspiel"):
    import pyspiel
    from open_spiel.python.algorithms.ismcts import ISMCTSBot
    from open_spiel.python.algorithms.mcts import RandomRolloutEvaluator

MAX_DEALS = 10_000
_BY_CHANCE = -1  # as the parameter `forehand`


def _own_setup(game: Game) -> dict[str, Any]:
    """The values of the game's own set-up keywords."""
    return {name: getattr(game, name) for name in game.spec.opening.SETUP_KEYS}


def _parameters(game: Game, **others: Any) -> dict[str, Any]:
    rules = {name: value for name, value in asdict(game.rules).items() if name != "game"}
    return {**rules, **_own_setup(game), **others}


@cache
def _defaults(spec: GameSpec) -> dict[str, Any]:
    # OpenSpiel's algorithms play at random to the end, which a match may never reach if its scores can sink.
    episode = "match" if spec.scores_have_floor else "deal"
    return _parameters(Game(spec.rules()), episode=episode, reward="", max_deals=200, scores="", forehand=_BY_CHANCE)


def _game_type(spec: GameSpec) -> Any:
    return pyspiel.GameType(
        short_name=spec.name,
        long_name=spec.title,
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=pyspiel.GameType.Utility.ZERO_SUM,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=4,
        min_num_players=3,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_defaults(spec),
    )


def _scores_in(text: str) -> list[int] | None:
    try:
        return [int(score) for score in text.split()] or None
    except ValueError:
        raise InputError(
            f"scores must be numbers with spaces between them, such as '8 10', not {shown(text)}"
        ) from None


class SpielGame(pyspiel.Game):
    """A match or one deal as an OpenSpiel game. Its returns are the sum of the environments' rewards."""

    def __init__(self, game_name: str, params: dict[str, Any] | None = None) -> None:
        spec = self.spec = spec_named(game_name)
        given = {**_defaults(spec), **(params or {})}
        rules = spec.rules(**{name: given[name] for name in spec.rules.names() if name in given})
        max_deals, by_deal = whole_number("max_deals", given["max_deals"], 1, MAX_DEALS), given["episode"] == "deal"
        reward = one_of("reward", given["reward"], ("", "win", "points")) or None
        episodes = Episodes.checked(spec, given["episode"], reward, max_deals)
        forehand = None if given["forehand"] == _BY_CHANCE else given["forehand"]
        own = {name: given[name] for name in spec.opening.SETUP_KEYS}
        opening = Game(rules, scores=_scores_in(given["scores"]), forehand=forehand, **own)
        deals = 1 if by_deal else max_deals
        most = deals * spec.kernels.MOST_REWARD if episodes.by_points else 1.0
        info = pyspiel.GameInfo(spec.actions, CARDS, rules.players, -most, most, 0.0, deals * spec.max_moves)
        super().__init__(_game_type(spec), info, params or {})
        self.opening, self.deals, self.by_points = opening, deals, episodes.by_points
        self.draws_dealer = forehand is None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.spec.name, self.get_parameters())  # OpenSpiel's own pickle skips the constructor

    def new_initial_state(self) -> "SpielState":
        return SpielState(self)

    def max_chance_nodes_in_history(self) -> int:
        return 1 + self.deals * CARDS

    def make_py_observer(self, iig_obs_type: Any = None, params: dict[str, Any] | None = None) -> "Observer":
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise InputError("the only observations are one seat's, with all that is public, and take no parameters")
        return Observer(self.spec, kind.perfect_recall)


class SpielState(pyspiel.State):
    """A state in which chance picks the first dealer, then deals card by card: seat 0's first, the widow last."""

    def __init__(self, game: SpielGame) -> None:
        super().__init__(game)
        self._game, self._last_deal, self._by_points = game.opening.clone(), game.deals, game.by_points
        self._needs_dealer = game.draws_dealer
        self._earned = (0.0,) * self._game.rules.players  # by seat: the rewards so far
        self._dealt: tuple[int, ...] | None = ()  # the cards so far, while a deal is being dealt
        self._deal_began = int(game.draws_dealer)  # its place in the history
        self._memories = ("",) * self._game.rules.players  # what each seat saw of the earlier deals

    def view(self, seat: int) -> View | None:
        """What a seat sees, for this package's agents. None at chance nodes."""
        return None if self.is_chance_node() else self._game.view(seat)

    def is_terminal(self) -> bool:
        return bool(self._game.winners) or self._game.deal_number == self._last_deal

    def current_player(self) -> int:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        return self._game.turn if self._dealt is None else pyspiel.PlayerId.CHANCE

    def _legal_actions(self, player: int) -> list[int]:
        return self._game.legal_actions()

    def _outcomes(self) -> list[int]:
        rules = self._game.rules
        if self._needs_dealer:
            return list(range(rules.players))
        return members(DECKS[rules.deck] - sum(1 << card for card in self._dealt or ()))

    def chance_outcomes(self) -> list[tuple[int, float]]:
        outcomes = self._outcomes()
        return [(outcome, 1 / len(outcomes)) for outcome in outcomes]

    def _apply_action(self, action: int) -> None:
        if self.is_terminal():
            raise IllegalActionError(f"{action} is illegal: the game is over")
        if self._dealt is None:
            self._move(action)
        elif action not in self._outcomes():
            raise IllegalActionError(f"{action} is not an outcome of this chance node; they are {self._outcomes()}")
        elif self._needs_dealer:
            self._game.row[s.DEALER] = action
            self._needs_dealer = False
        else:
            self._deal((*self._dealt, action))

    def _deal(self, cards: tuple[int, ...]) -> None:
        rules, self._dealt = self._game.rules, cards
        if len(cards) == rules.players * rules.hand_size:
            deal_hands(rules, self._game.row, [self.dealt_to(seat) for seat in range(rules.players)])
            self._dealt = None

    def dealt_to(self, seat: int) -> list[int]:
        """The seat's cards so far, while a deal is being dealt."""
        size = self._game.rules.hand_size
        return sorted((self._dealt or ())[seat * size : (seat + 1) * size])

    def _move(self, action: int) -> None:
        game, rules = self._game, self._game.rules
        ends_deal = game.row[s.TRICKS_DONE] == rules.hand_size - 1 and len(game.trick) == rules.players - 1
        seen = [self._deal_text(seat) for seat in range(rules.players)] if ends_deal else []
        game.apply(action)
        if ends_deal:
            end = f", {CARD_TEXTS[action]}; scored {game.last_deal}\n"
            self._memories = tuple(old + new + end for old, new in zip(self._memories, seen, strict=True))
            reward = partial(game.spec.kernels.reward, game.row)
            self._earned = tuple(old + reward(seat, self._by_points) for seat, old in enumerate(self._earned))
            self._dealt, self._deal_began = (), len(self.history()) + 1

    def _deal_text(self, seat: int) -> str:
        if self._dealt is not None:
            dealer = "" if self._needs_dealer else f"dealer {self._game.dealer}; "
            return f"{dealer}{len(self._dealt)} cards dealt; hand {cards_text(self.dealt_to(seat))}"
        view = self._game.view(seat)
        moves = view.spec.notation.joined((action for _, action in view.moves), ", ")
        hand, widow = cards_text(self._game.dealt(seat)), cards_text(view.widow)
        return f"dealer {view.dealer}; forehand {view.forehand}; hand {hand}; widow {widow}; moves {moves}"

    def text(self, seat: int, perfect_recall: bool) -> str:
        now = "over" if self.is_terminal() else self._deal_text(seat)
        earlier_deals = self._memories[seat] if perfect_recall else ""
        return f"seat {seat}\n{earlier_deals}{scores_text(self._game)}; {now}"

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return self._game.spec.notation.text(action)
        return f"seat {action} deals" if self._needs_dealer else f"deal {CARD_TEXTS[action]}"

    def returns(self) -> list[float]:
        return list(self._earned) if self.is_terminal() else [0.0] * len(self._earned)

    def resample_from_infostate(self, player_id: int, probability_sampler: Callable[[], float]) -> "SpielState":
        """A determinization: this deal's unseen cards are dealt anew, and finished deals stay as they were."""
        if self._dealt is not None:
            raise InputError("only a state in which a player is to move can be resampled")
        world = self._game.view(player_id).sample(int(probability_sampler() * 2**53))
        return _played(self.get_game(), self.history()[: self._deal_began], world)

    def __str__(self) -> str:
        if self._dealt is None:
            return position_text(self._game)
        return f"{scores_text(self._game)}; {'over' if self.is_terminal() else f'dealt {cards_text(self._dealt)}'}"


def _played(game: SpielGame, history: list[int], deal: Game) -> SpielState:
    """The state after a history, and then the cards and moves of a deal."""
    state = game.new_initial_state()
    cards = [card for seat in range(deal.rules.players) for card in deal.dealt(seat)]
    for action in (*history, *cards, *(action for _, action in deal.moves)):
        state.apply_action(action)
    return state


class Observer(threading.local):
    """A seat's tensor: the observation and, with perfect recall, the seat, its widow and this deal's moves.

    Each thread has its own tensor, because OpenSpiel shares one observer among all the states of a game.
    """

    def __init__(self, spec: GameSpec, perfect_recall: bool) -> None:
        self._spec, self._perfect_recall = spec, perfect_recall
        shapes: dict[str, tuple[int, ...]] = {"observation": (spec.observation_size,)}
        if perfect_recall:
            shapes |= {"seat": (s.MAX_PLAYERS,), "widow": (CARDS,), "moves": (spec.max_moves, spec.actions + 1)}
        ends = np.cumsum([np.prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        parts = zip(shapes.items(), np.split(self.tensor, ends[:-1]), strict=True)
        self.dict = {name: part.reshape(shape) for (name, shape), part in parts}

    def __reduce__(self) -> tuple[Any, ...]:
        return Observer, (self._spec, self._perfect_recall), vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        Observer.__init__(self, state["_spec"], state["_perfect_recall"])
        self.tensor[:] = state["tensor"]  # in place, since `dict` holds views of it

    def set_from(self, state: SpielState, player: int) -> None:
        self.tensor.fill(0)
        view = state.view(player)
        if view is None or state.is_terminal():  # between deals a seat has only the cards dealt so far
            self.dict["observation"][slices_of(self._spec.observation)["hand"]][state.dealt_to(player)] = 1
            return
        self.dict["observation"][:] = view.observation
        if self._perfect_recall:
            self.dict["seat"][player] = self.dict["widow"][view.widow] = 1
            for number, (_, action) in enumerate(view.moves):
                self.dict["moves"][number, action] = 1

    def string_from(self, state: SpielState, player: int) -> str:
        return state.text(player, self._perfect_recall)


def _register(name: str) -> None:
    make: Any = partial(SpielGame, name)
    # OpenSpiel drops its reference after Python has shut down, and freeing the object then would abort the process.
    make.keep_alive = make
    pyspiel.register_game(_game_type(spec_named(name)), make)


for _name in GAME_NAMES:
    _register(_name)


def state_of(game: Game) -> SpielState:
    """The current deal of a `Game` as an OpenSpiel state, in a one-deal game with the same rules and scores."""
    opening, given = game.spec.opening, Game(game.rules, scores=game.scores, forehand=game.forehand, **_own_setup(game))
    by_chance = opening.in_record(given) != opening.in_record(game)  # as when the cards picked the forehand
    setup = {"scores": " ".join(map(str, game.scores)), "forehand": _BY_CHANCE if by_chance else game.forehand}
    one_deal = pyspiel.load_game(game.spec.name, _parameters(game, episode="deal", **setup))
    return _played(one_deal, [game.dealer] if by_chance else [], game)


class BotAgent:
    """The OpenSpiel bot `make_bot(game)` as an agent. It gets a determinization, so it cannot see the true cards."""

    def __init__(self, make_bot: Callable[[SpielGame], Any], seed: int | None = 0) -> None:
        self._make_bot, self._rng = make_bot, np.random.default_rng(seed)

    def act(self, view: View) -> int:
        if len(legal := view.legal_actions()) == 1:
            return legal[0]
        state = state_of(view.sample(int(self._rng.integers(2**63))))
        return int(self._make_bot(state.get_game()).step(state))


def _ismcts_bot(rng: np.random.RandomState, simulations: int, exploration: float, game: SpielGame) -> ISMCTSBot:
    bot = ISMCTSBot(game, RandomRolloutEvaluator(1, rng), exploration, simulations, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.random))  # its own is unseeded
    return bot


def ismcts(rules: GameRules, seed: int | None, simulations: int = 100, exploration: float = 4.0) -> BotAgent:
    """A factory for the arena: OpenSpiel's Python ISMCTS bot, searching to the end of the deal."""
    whole_number("simulations", simulations, 2, 1_000_000)
    rng = np.random.RandomState(np.random.MT19937(seed))
    return BotAgent(partial(_ismcts_bot, rng, simulations, exploration), seed)
