import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import accounts.models


def find_own_bans(apps, schema_editor):
    """A banned owner's bots are taken to be banned only with the owner: nothing says otherwise."""
    banned = (
        apps.get_model("accounts", "Player").objects.using(schema_editor.connection.alias).filter(banned=True)
    )
    owners = banned.filter(kind="person").values("owner")
    banned.exclude(kind="bot", owner__in=owners).update(own_ban=True)


class Migration(migrations.Migration):
    dependencies = [("accounts", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="player",
            name="own_ban",
            field=models.BooleanField(
                db_default=False, default=False, help_text="Not just through its owner's."
            ),
        ),
        migrations.CreateModel(
            name="SentForm",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("salt", models.CharField(default=accounts.models.new_salt, max_length=32)),
                ("sent_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("done", models.BooleanField(default=False)),
                (
                    "location",
                    models.TextField(blank=True, default="", help_text="Where it led, if it was redirected."),
                ),
                (
                    "notices",
                    models.TextField(blank=True, default="", help_text="The messages for the next page."),
                ),
                (
                    "account",
                    models.ForeignKey(
                        db_index=False,
                        help_text="Who was signed in afterwards.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.RunPython(find_own_bans, migrations.RunPython.noop),
    ]
