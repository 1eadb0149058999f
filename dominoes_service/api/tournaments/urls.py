from django.urls import include, path

from dominoes_service.api.tournaments import directing, entrants, tournaments

_of_one = [
    path("standings", tournaments.Standings.as_view()),
    path("standings.csv", tournaments.Sheet.as_view(table="standings")),
    path("results", tournaments.Results.as_view()),
    path("results.csv", tournaments.Sheet.as_view(table="results")),
    path("waiting", tournaments.Waiting.as_view()),
    path("log", tournaments.Log.as_view()),
    path("entrants", entrants.Entrants.as_view()),
    path("entrants/<str:name>", entrants.OneEntrant.as_view()),
    path("entrants/<str:name>/disqualify", entrants.Disqualify.as_view()),
    path("entrants/<str:name>/reinstate", entrants.Reinstate.as_view()),
    path("import", entrants.Import.as_view()),
    path("seeds", entrants.Seeds.as_view()),
    path("invitations", entrants.Invitations.as_view()),
    path("invitations/<str:name>", entrants.OneInvitation.as_view()),
    path("preview", directing.Preview.as_view()),
    path("start", directing.Start.as_view()),
    path("pause", directing.Pause.as_view()),
    path("resume", directing.Resume.as_view()),
    path("cancel", directing.Cancel.as_view()),
    path("matches/<str:id>/correct", directing.Correct.as_view()),
    path("matches/<str:id>/replay", directing.Replay.as_view()),
]

urlpatterns = [
    path("tournaments", tournaments.Tournaments.as_view()),
    path("tournaments/<str:slug>", tournaments.OneTournament.as_view()),
    path("tournaments/<str:slug>/", include(_of_one)),
]
