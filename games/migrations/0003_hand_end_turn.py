from django.db import migrations, models

FROM_LAST_MOVES = """
    UPDATE games_hand SET end_turn = ends.turn
    FROM (SELECT game_id, hand_number, max(turn) + 1 AS turn FROM games_move GROUP BY game_id, hand_number) ends
    WHERE games_hand.game_id = ends.game_id AND games_hand.number = ends.hand_number
"""
# A forfeit can end a game's last hand before its first move.
WITHOUT_MOVES = """
    UPDATE games_hand SET end_turn = (SELECT turn FROM games_game WHERE id = game_id) WHERE end_turn = 0
"""


class Migration(migrations.Migration):
    dependencies = [("games", "0002_lost_time")]

    operations = [
        migrations.AddIndex(
            model_name="game",
            index=models.Index(
                condition=models.Q(("finished_at__isnull", False)), fields=["finished_at"], name="game_ended"
            ),
        ),
        migrations.AddField(
            model_name="hand",
            name="end_turn",
            field=models.PositiveIntegerField(
                default=0, help_text="The game's `turn` after it, to find its moves by key."
            ),
            preserve_default=False,
        ),
        migrations.RunSQL([FROM_LAST_MOVES, WITHOUT_MOVES], migrations.RunSQL.noop),
    ]
