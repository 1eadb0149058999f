from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("games", "0004_seats_and_sweeps"),
    ]

    operations = [
        migrations.AddField(
            model_name="move",
            name="note",
            field=models.CharField(blank=True, db_default="", default="", max_length=200),
        ),
    ]
