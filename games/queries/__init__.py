from games.queries.capacity import room_of
from games.queries.loading import find_game, games_by_id, get_game, list_games, with_seats

__all__ = ["find_game", "games_by_id", "get_game", "list_games", "room_of", "with_seats"]
