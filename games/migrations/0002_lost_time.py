import django.db.models.deletion
from django.db import migrations, models


def start_running_clocks(apps, schema_editor):
    """The deadlines that are stored have all earlier lost time in them already."""
    games = apps.get_model("games", "Game").objects.using(schema_editor.connection.alias)
    games.filter(status="playing").update(clock_from=models.F("changed_at"))


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0001_initial"),
        ("games", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="ClockOffset",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("seconds", models.FloatField()),
            ],
        ),
        migrations.RemoveField(
            model_name="heartbeat",
            name="recovered_at",
        ),
        migrations.AddField(
            model_name="game",
            name="clock_from",
            field=models.DateTimeField(
                help_text="Time lost since then is not yet in the deadline.", null=True
            ),
        ),
        migrations.AddField(
            model_name="heartbeat",
            name="players",
            field=models.JSONField(default=list, help_text="The ids of those who have called it lately."),
        ),
        migrations.AlterField(
            model_name="heartbeat",
            name="settled_at",
            field=models.DateTimeField(help_text="Its watermark."),
        ),
        migrations.CreateModel(
            name="LostTime",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("began_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(db_index=True)),
                (
                    "cause",
                    models.CharField(
                        choices=[("stall", "stall"), ("down", "down"), ("failure", "failure")], max_length=7
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="accounts.player",
                    ),
                ),
            ],
        ),
        migrations.RunPython(start_running_clocks, migrations.RunPython.noop),
    ]
